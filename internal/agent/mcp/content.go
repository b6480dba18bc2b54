package mcp

import (
	"encoding/json"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/llm"
	"errand/internal/words"
)

// maxText bounds each text that a tool returns, in characters.
const maxText = 100_000

// shownFormats are the types of picture that every provider takes.
var shownFormats = []string{"image/jpeg", "image/png", "image/webp"}

// partsOf turns a tool's result into what a model can be shown.
func partsOf(result *sdk.CallToolResult) (parts []llm.Part) {
	for _, content := range result.Content {
		parts = append(parts, partOf(content))
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // It came as JSON.
		parts = append(parts, text(string(data)))
	}
	return parts
}

func partOf(content sdk.Content) llm.Part {
	switch c := content.(type) {
	case *sdk.TextContent:
		return text(c.Text)
	case *sdk.ImageContent:
		if img, err := llm.ReadImage(c.Data); err == nil && slices.Contains(shownFormats, img.MediaType) {
			return llm.Part{Image: img}
		}
	case *sdk.ResourceLink:
		return text(c.URI)
	case *sdk.EmbeddedResource:
		if c.Resource != nil && c.Resource.Text != "" {
			return text(c.Resource.Text)
		}
	}
	return text("(The tool returned something that cannot be shown.)")
}

func text(s string) llm.Part { return llm.Part{Text: words.Clip(s, maxText)} }

func failure(call llm.ToolCall, err error) llm.ToolResult {
	return llm.ToolResult{CallID: call.ID, Parts: []llm.Part{text(err.Error())}, IsError: true}
}
