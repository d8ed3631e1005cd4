@node "%~dp0..\dist\atlas.cjs" %*
