import { execFile } from 'node:child_process';
import * as path from 'node:path';

export const PIPE_PREFIX = '\\\\.\\pipe\\';

/** PowerShell's first start after a boot can take many seconds. */
const POWERSHELL_MS = 30_000;

/**
 * All instances of a pipe share one DACL, so a client that holds ChangePermissions can replace it. The name comes
 * from the environment and is never parsed as code. Single quotes only: the text travels as one Windows argument.
 */
export const RESTRICT_PIPE_SCRIPT = [
  `$ErrorActionPreference = 'Stop'`,
  `$user = [Security.Principal.WindowsIdentity]::GetCurrent().User`,
  `$rights = [IO.Pipes.PipeAccessRights]'ReadWrite, ChangePermissions'`,
  `$pipe = [IO.Pipes.NamedPipeClientStream]::new('.', $env:TERMWARD_PIPE, $rights, 'None', 'None', 'None')`,
  `$pipe.Connect(5000)`,
  `$security = [IO.Pipes.PipeSecurity]::new()`,
  `$security.SetAccessRuleProtection($true, $false)`,
  `$security.AddAccessRule([IO.Pipes.PipeAccessRule]::new($user, 'FullControl', 'Allow'))`,
  `$pipe.SetAccessControl($security)`,
  `$rules = @($pipe.GetAccessControl().GetAccessRules($true, $true, [Security.Principal.SecurityIdentifier]))`,
  `if ($rules.Count -ne 1 -or $rules[0].IdentityReference -ne $user) { throw 'The pipe kept other access rules.' }`,
].join('; ');

/** Leaves the current user alone on a listening pipe's DACL. By default everyone may read, and Node cannot change it. */
export function restrictPipeToUser(address: string): Promise<void> {
  // Windows PowerShell is always there and has these .NET Framework methods; a full path keeps out a planted copy.
  const powershell = path.win32.join(
    process.env.SystemRoot ?? 'C:\\Windows',
    'System32\\WindowsPowerShell\\v1.0\\powershell.exe',
  );
  const env = { ...process.env, TERMWARD_PIPE: address.slice(PIPE_PREFIX.length) };
  return new Promise((resolve, reject) => {
    execFile(
      powershell,
      ['-NoLogo', '-NoProfile', '-NonInteractive', '-Command', RESTRICT_PIPE_SCRIPT],
      { env, timeout: POWERSHELL_MS, windowsHide: true },
      (error, _stdout, stderr) => {
        if (!error) return resolve();
        const why = error.killed ? 'PowerShell did not finish in time' : `PowerShell failed with ${error.code}`;
        reject(new Error(stderr.trim().split(/\r?\n/)[0] || why, { cause: error }));
      },
    ).stdin?.end();
  });
}
