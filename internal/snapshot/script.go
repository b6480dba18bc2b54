// Package snapshot turns a page into elements and text. Scripts in the page
// walk each frame once; this package joins the frames, fits the result into
// Limit characters and says what changed.
package snapshot

import (
	"embed"
	"io/fs"
	"strings"
)

// Version names the format of the text. It enters each run's fingerprint, so it
// changes whenever the same page would read differently.
const Version = "2"

// Limit is the most characters that a snapshot's text has.
const Limit = 8000

// Hook runs in the main world of every frame, before the page's own scripts. It
// tells Script of closed shadow roots and of elements that listen to the pointer.
//
//go:embed js/hook.js
var Hook string

//go:embed js/*.js
var sources embed.FS

// Script runs in an isolated world of every frame, before the page's own
// scripts. It defines the global errandSnapshot.
var Script = bundle()

// bundle joins the files into one scope. Only api.js does anything as it loads,
// so it goes last and the order of the others is free.
func bundle() string {
	read := func(name string) string {
		data, _ := sources.ReadFile(name) // embedded, so it is there
		return string(data)
	}
	names, _ := fs.Glob(sources, "js/*.js")
	var script strings.Builder
	script.WriteString("globalThis.errandSnapshot ?? (() => {\n'use strict';\n")
	for _, name := range names {
		if name != "js/hook.js" && name != "js/api.js" {
			script.WriteString(read(name))
		}
	}
	return script.String() + read("js/api.js") + "})();\n"
}
