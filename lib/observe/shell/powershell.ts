// Respells a PowerShell command so that the POSIX parser finds its programs, folders and variables.

export function asPosix(command: string): string {
  return command
    .replace(/@(['"])\r?\n.*?\n\1@/gs, "'…'")
    .replace(/`\r?\n/g, ' ')
    .replace(/`./g, '')
    .replaceAll('\\', '/')
    .replace(/\$env:(\w+) *= */gi, 'export $1=')
    .replace(/\$env:/gi, '$')
    .replace(/\$null\b/gi, '/dev/null')
    .replace(/(?<=^|[;\n&|] ?)(?:Set-Location|Push-Location|sl)(?: -(?:Literal)?Path)? /gi, 'cd ')
    .replace(/(?<=^|[;\n] ?)& /g, '')
    .replace(/(?<=^|[;\n] ?)(?="[^"\n]*\$LASTEXITCODE)/gi, 'echo ');
}
