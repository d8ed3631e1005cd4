# For the standard input of `spiral-atlas loop start <name>`. Only goal and check are required; the rest are the defaults.

# What is true at the end, in one line. Put a value in double quotes if it holds ": " or " #".
goal: The unit tests pass
# The command that proves it. The agent runs it, and shows what it printed.
check: npm test

# The budget: reported steps, and minutes of work. Time between a stop and the next start is free.
max steps: 30
max minutes: 120
# In money, for steps that are reported with --cost-usd. There is no such limit by default.
# max usd: 5
# At this size the run stops, to be resumed in a fresh session.
context tokens: 150k

# These are left to a person, however they are spelt. This list replaces the default.
# A force push to the main branch is unsafe under any list.
unsafe:
  - git push
  - git reset --hard
  - git clean
  - rm -rf
  - sudo
  - npm publish
  - drop table
