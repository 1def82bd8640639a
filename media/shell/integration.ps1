# Termward's marks for PowerShell 7 and Windows PowerShell 5.1: see docs/shell-integration.md.
# The command line has already moved the nonce into $__termward and loaded the profiles.
# Keep this file ASCII: 5.1 reads a file without a BOM in the system's code page.

if ($env:TERMWARD_BIN -and -not "$env:PATH".StartsWith($env:TERMWARD_BIN + [IO.Path]::PathSeparator)) {
    $env:PATH = $env:TERMWARD_BIN + [IO.Path]::PathSeparator + $env:PATH
}

# Only PSReadLine's function tells when a line is read.
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage' -or -not (Test-Path Function:PSConsoleHostReadLine)) {
    return
}

$__termward.Line = $null # the accepted line, until its `end` is written
$__termward.Announced = $false # the next prompt's opening marks are written
$__termward.LastError = $null
$__termward.Wrappers = @{}

function global:__TermwardWrite([string] $Body) {
    [Console]::Write([char]27 + ']' + $Body + [char]7)
}

function global:__TermwardMark([string] $Mark) {
    __TermwardWrite "7770;$($__termward.Nonce);$Mark"
}

function global:__TermwardEscape([string] $Text) {
    [regex]::Replace($Text, '[\\;\x00-\x1f\x7f-\x9f]', { '\x{0:x2}' -f [int][char]$args[0].Value })
}

function global:__TermwardNewestError {
    if ($global:Error.Count) { $global:Error[0] }
}

# The exit code of $Line, or nothing if it holds no command.
function global:__TermwardExitCode([string] $Line, [bool] $Succeeded) {
    $faults = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($Line, [ref]$null, [ref]$faults)
    if ($faults) { return 1 }
    if ($tree.EndBlock -and -not $tree.EndBlock.Statements.Count) { return }
    if ($Succeeded) { return 0 }

    $native = $ExecutionContext.SessionState.PSVariable.GetValue('global:LASTEXITCODE')
    $last = if ($tree.EndBlock) { $tree.EndBlock.Statements[-1] } else { $tree }
    $record = __TermwardNewestError
    if ([object]::ReferenceEquals($record, $__termward.LastError)) { $record = $null }

    if (-not $native -or $native -is [psobject]) {
        # A definition leaves $? as the line before it did.
        if (-not $record -and $last -is [Management.Automation.Language.FunctionDefinitionAst]) { return 0 }
        return 1
    }

    # A program failed in this line, but a cmdlet may have failed after it.
    if ($record -is [Management.Automation.ErrorRecord] -and $record.InvocationInfo -and
        $record.FullyQualifiedErrorId -notmatch '^(NativeCommand|ProgramExited)') {
        $at = $record.InvocationInfo
        if (-not $at.ScriptName -and $at.ScriptLineNumber -ge $last.Extent.StartLineNumber -and
            $at.OffsetInLine -ge $last.Extent.StartColumnNumber) { return 1 }
    }
    $native
}

function global:__TermwardBeforePrompt([bool] $Succeeded) {
    if ($__termward.Announced) { return }
    $__termward.Announced = $true
    if ($null -ne $__termward.Line) {
        $code = __TermwardExitCode $__termward.Line $Succeeded
        $suffix = if ($null -ne $code) { ";$code" } else { '' }
        __TermwardMark "end$suffix"
        __TermwardWrite "633;D$suffix"
    }
    $cwd = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    __TermwardWrite "633;P;Cwd=$(__TermwardEscape $cwd)"
    __TermwardMark "cwd;$([Uri]::EscapeDataString($cwd).Replace('%2F', '/'))"
    __TermwardWrite '633;A'
    __TermwardWrapAll
}

function global:__TermwardAfterLine([string] $Line) {
    $__termward.Line = $Line
    $__termward.Announced = $false
    $__termward.LastError = __TermwardNewestError
    # The same number in a wrapper, which the next program to exit replaces: that tells a fresh code from a stale one.
    $native = $ExecutionContext.SessionState.PSVariable.GetValue('global:LASTEXITCODE')
    if ($null -ne $native) { $global:LASTEXITCODE = [psobject]$native }
    if ($Line.Trim()) {
        __TermwardWrite "633;E;$(__TermwardEscape $Line);$($__termward.Nonce)"
        __TermwardWrite '633;C'
        __TermwardMark 'start'
    }
}

# Each wrapper keeps its own $theirs, since a virtualenv copies the prompt function and calls the copy.
function global:__TermwardWrap([string] $Name, [scriptblock] $Wrapper) {
    $theirs = $ExecutionContext.InvokeCommand.GetCommand($Name, 'Function')
    if (-not $theirs) { return }
    $theirs = $theirs.ScriptBlock
    if ([object]::ReferenceEquals($theirs, $__termward.Wrappers[$Name])) { return }
    $__termward.Wrappers[$Name] = $Wrapper.GetNewClosure()
    Set-Item "Function:global:$Name" $__termward.Wrappers[$Name]
}

# Any command may redefine one of the two, so each repairs the other.
# An ignored Write-Error gives $? back to their function, and adds nothing to $Error.
function global:__TermwardWrapAll {
    __TermwardWrap prompt {
        $__termwardSucceeded = $?
        __TermwardBeforePrompt $__termwardSucceeded
        if (-not $__termwardSucceeded) { Write-Error 'failed' -ErrorAction Ignore }
        & $theirs
    }
    __TermwardWrap PSConsoleHostReadLine {
        $__termwardSucceeded = $?
        __TermwardBeforePrompt $__termwardSucceeded
        __TermwardWrite '633;B'
        __TermwardMark 'ready'
        if (-not $__termwardSucceeded) { Write-Error 'failed' -ErrorAction Ignore }
        $line = & $theirs
        if ($__termward.Announced) { __TermwardAfterLine $line }
        $line
    }
}

if ([Environment]::OSVersion.Platform -eq 'Win32NT') { __TermwardWrite '633;P;IsWindows=True' }
__TermwardWrapAll
