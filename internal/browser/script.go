package browser

import (
	"embed"
	"strings"
)

// worldName names the isolated world, where no script of the page can reach.
const worldName = "errand"

var (
	//go:embed js/settle/*.js
	settleFiles embed.FS
	//go:embed js/input.js
	inputScript string
	//go:embed js/clipboard.js
	clipboardScript string
	//go:embed js/select.js
	selectScript string
)

// settleScript joins the hook's files in a scope of their own. It runs once for
// a window, although the browser may reuse one for a second document.
func settleScript() string {
	var script strings.Builder
	script.WriteString(`(() => { "use strict"; if ("__errandSettle" in window) return;` + "\n")
	files, _ := settleFiles.ReadDir("js/settle") // Embedded files cannot fail to be read.
	for _, file := range files {
		source, _ := settleFiles.ReadFile("js/settle/" + file.Name())
		script.Write(source)
	}
	return script.String() + "})();"
}
