package remote

// RDPTitle is the title of the RDP client's window.
const RDPTitle = "Remote clinic"

const xrdpConfig = `[Globals]
fork=false
port=tcp://127.0.0.1:%d
security_layer=tls
certificate=%[2]s/cert.pem
key_file=%[2]s/key.pem
autorun=vnc
allow_channels=true
max_bpp=32
bitmap_compression=true
tcp_nodelay=true
[Logging]
LogFile=%[2]s/xrdp.log
EnableSyslog=false
[Channels]
cliprdr=true
[vnc]
name=vnc
lib=libvnc.so
ip=%s
port=%s
username=na
password=%s
`
