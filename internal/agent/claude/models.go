package claude

import (
	"strings"

	"errand/internal/llm"
)

// The tools that Anthropic defines, by their type.
const (
	computerToolset  = "computer_toolset_20260801"
	computer20251124 = "computer_20251124"
	computer20250124 = "computer_20250124"
	browserToolset   = "browser_toolset_20260801"
)

// traits are what differs between models. The Models API does not tell them.
type traits struct {
	tool  string // the newest version of the computer tool that the model takes
	image llm.ImageLimit
	// The most that one request may hold.
	tokens, images int
	// bindsThinking says that a thinking block is valid only after the very messages
	// that it first followed.
	bindsThinking bool
}

// traitsOf lists only the older models, so that an unknown one counts as the newest.
func traitsOf(id string) traits {
	is := func(names ...string) bool {
		for _, name := range names {
			// A date may follow, but not a minor version.
			if rest, ok := strings.CutPrefix(id, "claude-"+name); ok && (rest == "" || strings.HasPrefix(rest, "-20")) {
				return true
			}
		}
		return false
	}
	// From 4.7 on a side may have 2576 pixels, but only 2000 once a request holds more than 20 images.
	large := llm.ImageLimit{Side: 2000, Patch: 28, Patches: 4784}
	small := llm.ImageLimit{Side: 1568, Patch: 28, Patches: 1568}
	switch {
	case is("haiku-4-5", "sonnet-4-5"):
		return traits{computer20250124, small, 200_000, 100, false}
	case is("opus-4-5"):
		return traits{computer20251124, small, 200_000, 100, false}
	case is("sonnet-4-6", "opus-4-6"):
		return traits{computer20251124, small, 1_000_000, 600, false}
	case is("opus-4-7"):
		return traits{computer20251124, large, 1_000_000, 600, false}
	case is("opus-4-8", "opus-5", "sonnet-5", "fable-5", "mythos-5"):
		return traits{computerToolset, large, 1_000_000, 600, false}
	}
	return traits{computerToolset, large, 1_000_000, 600, true}
}
