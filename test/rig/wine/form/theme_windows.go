package main

import (
	"errors"
	"os"

	"github.com/lxn/win"
)

const manifest = `<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"><dependency><dependentAssembly>
<assemblyIdentity type="win32" name="Microsoft.Windows.Common-Controls" version="6.0.0.0"
 processorArchitecture="*" publicKeyToken="6595b64144ccf1df" language="*"/>
</dependentAssembly></dependency></assembly>`

// useTheme gives this thread the controls of today's programs. Without it, it gets those of Windows 95.
func useTheme() {
	file, err := os.CreateTemp("", "manifest")
	check(err)
	defer os.Remove(file.Name())
	_, err = file.WriteString(manifest)
	check(errors.Join(err, file.Close()))
	if _, ok := win.ActivateActCtx(win.CreateActCtx(&win.ACTCTX{Source: wide(file.Name())})); !ok {
		check(errors.New("the themed controls cannot be loaded"))
	}
}
