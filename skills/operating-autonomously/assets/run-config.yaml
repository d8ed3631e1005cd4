# For the standard input of `spiral-atlas loop start <name>`. Only goal and check are required; the rest are the defaults.

# What is true at the end, in one line. Put a value in double quotes if it holds ": " or " #".
goal: The unit tests pass
# The command that proves it. The agent runs it, and shows what it printed.
check: npm test

# The budget: reported steps, and minutes of work. Time between a stop and the next start is free.
max steps: 30
max minutes: 120
# At this size the run stops, to be resumed in a fresh session.
context tokens: 150k

# An action that holds the words of one of these, in that order, is left to a person. This list replaces the default.
unsafe:
  - git push
  - git reset --hard
  - git clean
  - rm -rf
  - sudo
  - npm publish
  - drop table
