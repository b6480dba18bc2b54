package fake

import (
	"encoding/json"
	"slices"
	"strings"

	"errand/internal/page"
)

// Conversation is a valid request as a model would see it, at any vendor.
type Conversation struct {
	Model, Effort string
	// Messages begins with the system prompt, if there is one. It includes the
	// history that a server stores.
	Messages []Message
	Tools    []Tool
	// Schema is the JSON Schema that the reply must fit, as it was written.
	Schema    json.RawMessage
	MaxTokens int // zero: no limit
}

// Message is a message, or a tool's result.
type Message struct {
	// Role is system, user, assistant or tool.
	Role string
	// Text holds a structured result as its JSON.
	Text    string
	Images  []page.Image
	IsError bool
}

// AddText adds a block of text, on a line of its own.
func (m *Message) AddText(text string) {
	if m.Text != "" && text != "" {
		m.Text += "\n"
	}
	m.Text += text
}

// Tool is a declared function.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// Call is a function call. Arguments is a JSON object, unless the model is to garble it.
type Call struct{ Name, Arguments string }

// Turn counts the model's earlier replies.
func (c Conversation) Turn() (n int) {
	for _, m := range c.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// Prompt joins the text of all messages.
func (c Conversation) Prompt() string { return join(c.Messages).Text }

// Images returns the pictures of all messages.
func (c Conversation) Images() []page.Image { return join(c.Messages).Images }

// Since returns what was sent since the model's last reply, but for the system prompt.
func (c Conversation) Since() []Message {
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == "assistant" || m.Role == "system" {
			return c.Messages[i+1:]
		}
	}
	return c.Messages
}

// Latest joins the messages of Since.
func (c Conversation) Latest() Message { return join(c.Since()) }

func join(messages []Message) Message {
	joined := Message{Role: "user"}
	var texts []string
	for _, m := range messages {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
		joined.Images = append(joined.Images, m.Images...)
		joined.IsError = joined.IsError || m.IsError
	}
	joined.Text = strings.Join(texts, "\n")
	return joined
}
