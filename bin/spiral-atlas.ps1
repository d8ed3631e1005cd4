# PowerShell on Windows prefers this to the .cmd file, which would cut an argument at its first line break.
$script = Join-Path $PSScriptRoot '../dist/atlas.cjs'
if (-not (Test-Path -LiteralPath $script)) {
  [Console]::Error.WriteLine("atlas: this copy was never built. See docs/install.md in $PSScriptRoot/..")
  exit 2
}

# Before 7.3, PowerShell drops the double quotes in a program's arguments, so the command line is written here.
$PSNativeCommandArgumentPassing = 'Legacy'
$words = foreach ($word in @($script) + $args) {
  '"' + (($word -join ',') -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"'
}
$env:ATLAS_COMMAND_LINE = $words -join ' '
$OutputEncoding = New-Object System.Text.UTF8Encoding $false
try {
  if ($MyInvocation.ExpectingInput) {
    $input | node --% %ATLAS_COMMAND_LINE%
  } else {
    node --% %ATLAS_COMMAND_LINE%
  }
} finally {
  Remove-Item Env:ATLAS_COMMAND_LINE
}
exit $LASTEXITCODE
