package openaifake

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"errand/internal/testkit/fake"
)

// prompt is a conversation, as the brain and as the cache see it. A span with
// Store set carries an explicit breakpoint or marker.
type prompt struct {
	messages []fake.Message
	spans    []fake.Span
	starts   []int // the index of each message's first span
}

func (p *prompt) begin(role string) {
	p.messages = append(p.messages, fake.Message{Role: role})
	p.starts = append(p.starts, len(p.spans))
	p.hidden(role)
}

// hidden adds what counts as input but is no message's text.
func (p *prompt) hidden(content string) {
	p.spans = append(p.spans, fake.Span{Content: content, Tokens: fake.Tokens(content)})
}

func (p *prompt) text(text string) {
	p.messages[len(p.messages)-1].AddText(text)
	p.hidden(text)
}

func (p *prompt) image(url, detail string, m model) error {
	header, encoded, ok := strings.Cut(url, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if !ok || err != nil || !strings.HasPrefix(header, "data:") {
		return errors.New("invalid image_url: expected a base64-encoded data URL with an image MIME type")
	}
	if !slices.Contains([]string{"", "auto", "low", "high", "original"}, detail) || detail == "original" && m.id == "gpt-5.4-mini" {
		return fmt.Errorf("invalid value: '%s' for detail", detail)
	}
	picture, err := fake.Picture(strings.TrimPrefix(header, "data:"), data)
	if err != nil {
		return err
	}
	last := &p.messages[len(p.messages)-1]
	last.Images = append(last.Images, picture)
	patches := ((picture.Width + 31) / 32) * ((picture.Height + 31) / 32)
	p.spans = append(p.spans, fake.Span{Content: encoded, Tokens: patches * 6 / 5})
	return nil
}

func (p *prompt) mark() { p.spans[len(p.spans)-1].Store = true }

func (p *prompt) marks() (indexes []int) {
	for i, span := range p.spans {
		if span.Store {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// then returns a new prompt that goes on with another.
func (p *prompt) then(next *prompt) *prompt {
	all := &prompt{slices.Concat(p.messages, next.messages), slices.Concat(p.spans, next.spans), slices.Clone(p.starts)}
	for _, start := range next.starts {
		all.starts = append(all.starts, len(p.spans)+start)
	}
	return all
}

// The rules of the prompt caches.
const (
	leastCached      = 1024 // tokens
	writesPerRequest = 4
	breakpointsRead  = 50
	lookBack         = 20 // message ends at OpenAI, and blocks at Anthropic
)

// read passes a prompt through the model's cache. automatic adds a breakpoint at its end.
func (s *server) read(m model, p *prompt, automatic bool) (u usage) {
	spans := slices.Clone(p.spans)
	spans[0].Content = m.id + spans[0].Content
	if !m.breakpoints && !m.markers {
		u.input, u.read, _ = s.cache.Use(inBlocks(spans), leastCached)
		return u
	}
	marks := p.marks()
	if automatic {
		marks = append(marks, len(spans)-1)
	}
	for i := range spans {
		spans[i].Lookup = slices.Contains(latest(marks, breakpointsRead), i) ||
			m.breakpoints && automatic && slices.Contains(latest(p.starts, lookBack), i+1) ||
			m.markers && slices.ContainsFunc(marks, func(mark int) bool { return mark-lookBack < i && i < mark })
		spans[i].Store = slices.Contains(latest(marks, writesPerRequest), i)
	}
	u.input, u.read, u.written = s.cache.Use(spans, leastCached)
	return u
}

// inBlocks cuts spans as a cache without breakpoints does, which keeps every
// prefix of whole blocks at no charge.
func inBlocks(spans []fake.Span) (blocks []fake.Span) {
	const tokens, bytes = 128, 4 * 128
	for _, span := range spans {
		for span.Tokens > tokens && len(span.Content) > bytes {
			blocks = append(blocks, fake.Span{Content: span.Content[:bytes], Tokens: tokens, Lookup: true, Store: true})
			span.Content, span.Tokens = span.Content[bytes:], span.Tokens-tokens
		}
		span.Lookup, span.Store = true, true
		blocks = append(blocks, span)
	}
	return blocks
}

func latest(indexes []int, n int) []int { return indexes[max(len(indexes)-n, 0):] }
