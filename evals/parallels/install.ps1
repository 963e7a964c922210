$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$dir = "$env:ProgramData\RepriseGuest"
$exe = "$dir\reprise.exe"
for ($i = 0; !($user = (Get-CimInstance Win32_ComputerSystem).UserName); $i++) { if ($i -gt 120) { throw 'Nobody is signed in.' }; sleep 1 }
$null = mkdir -Force $dir
$null = icacls $dir /inheritance:r /grant '*S-1-5-18:(OI)(CI)F' "${user}:(OI)(CI)RX"
[IO.File]::WriteAllBytes("$dir\token", [IO.BinaryReader]::new($in).ReadBytes(@TOKEN@))
$out = [IO.File]::Create($exe); $in.CopyTo($out); $out.Close()
if ((Get-FileHash $exe).Hash -ne '@HASH@') { throw 'reprise.exe did not arrive whole.' }
$null = New-NetFirewallRule -DisplayName RepriseGuest -Program $exe -RemoteAddress LocalSubnet -Action Allow
$run = New-ScheduledTaskAction conhost.exe "--headless $exe eval guest --listen :5000 --token-file $dir\token"
$who = New-ScheduledTaskPrincipal -UserId $user -LogonType Interactive
$how = New-ScheduledTaskSettingsSet -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries -Priority 4
Register-ScheduledTask RepriseGuest -Action $run -Principal $who -Settings $how -Force | Start-ScheduledTask
"guest http://$(@(Get-NetIPConfiguration | ? IPv4DefaultGateway)[0].IPv4Address[0].IPAddress):5000"
