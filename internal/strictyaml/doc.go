// Package strictyaml reads the YAML files that people edit by hand. Every error names the file and
// the line, and an unknown key comes with the nearest valid one.
package strictyaml
