// Package messages is the codec for Anthropic's Messages API, on both sides:
// it reads a client's request and writes its reply, and it forwards requests
// to providers that speak the same API.
package messages

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"patchbay/backend/internal/jsonwire"
	"patchbay/backend/llm"
)

const (
	// billingLine starts Claude Code's first system block. It identifies the
	// client and changes between conversations, which defeats prompt caches.
	billingLine = "x-anthropic-billing-header:"
	// placeholderTool only keeps the API's tool search switched on.
	placeholderTool = "DeferredToolPlaceholder"
)

type wireRequest struct {
	Model       string         `json:"model"`
	System      jsonwire.Raw   `json:"system"`
	Messages    []wireMessage  `json:"messages"`
	Tools       []wireTool     `json:"tools"`
	ToolChoice  llm.ToolChoice `json:"tool_choice"`
	MaxTokens   int            `json:"max_tokens"`
	Temperature *float64       `json:"temperature"`
	TopP        *float64       `json:"top_p"`
	Stop        []string       `json:"stop_sequences"`
	Stream      bool           `json:"stream"`
	Thinking    struct {
		Type   string `json:"type"`
		Budget int    `json:"budget_tokens"`
	} `json:"thinking"`
	OutputConfig struct {
		Effort jsonwire.Raw `json:"effort"`
		Format wireFormat   `json:"format"`
	} `json:"output_config"`
	OutputFormat wireFormat `json:"output_format"`
}

type wireMessage struct {
	Role    jsonwire.Raw `json:"role"`
	Content jsonwire.Raw `json:"content"`
}

type wireFormat struct {
	Schema jsonwire.Raw `json:"schema"`
}

type wireTool struct {
	Type           string       `json:"type"`
	Name           string       `json:"name"`
	Description    jsonwire.Raw `json:"description"`
	Schema         jsonwire.Raw `json:"input_schema"`
	MaxUses        int          `json:"max_uses"`
	AllowedDomains []string     `json:"allowed_domains"`
	BlockedDomains []string     `json:"blocked_domains"`
}

// Prepare does ahead of time the work that would slow the first request.
func Prepare() { jsonwire.Prepare(new(wireRequest), new([]wireBlock)) }

// Parse reads a request, which then points into body. Unknown fields are
// ignored. Messages and their blocks keep their positions.
func Parse(body []byte) (*llm.Request, error) { return new(Parser).Parse(body) }

// A Parser builds each request in the memory of the one before.
type Parser struct {
	wire     wireRequest
	blocks   blockReader
	messages []llm.Message
	tools    []llm.Tool
}

// Reset ends the life of the latest request, and lets go of its body.
func (p *Parser) Reset() {
	p.wire = wireRequest{Messages: emptied(p.wire.Messages), Tools: emptied(p.wire.Tools)}
	p.messages, p.tools, p.blocks.slab = emptied(p.messages), emptied(p.tools), emptied(p.blocks.slab)
	for i, scratch := range p.blocks.scratch {
		p.blocks.scratch[i] = emptied(scratch)
	}
}

func emptied[T any](s []T) []T {
	clear(s[:cap(s)])
	return s[:0]
}

// Parse is the package's Parse, for a parser that is new or reset.
func (p *Parser) Parse(body []byte) (*llm.Request, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	wire := &p.wire
	if err := cmp.Or(jsonwire.Decode(body, wire), jsonwire.CheckEscapes(body)); err != nil {
		return nil, llm.Invalid("The request is not valid JSON for the Messages API: %v.", err)
	}
	req := &llm.Request{
		Model: wire.Model, ToolChoice: wire.ToolChoice, MaxTokens: wire.MaxTokens, Temperature: wire.Temperature,
		TopP: wire.TopP, Stop: wire.Stop, Stream: wire.Stream, Thinking: wire.thinking(), Body: body,
	}
	for _, format := range []wireFormat{wire.OutputFormat, wire.OutputConfig.Format} {
		if jsonwire.Is(format.Schema, '{') {
			req.OutputSchema = json.RawMessage(format.Schema)
		}
	}
	if err := cmp.Or(p.readConversation(req), p.readTools(req)); err != nil {
		return nil, llm.Invalid("The request is not valid: %v.", err)
	}
	return req, nil
}

func (w *wireRequest) thinking() llm.Thinking {
	t := llm.Thinking{Budget: max(w.Thinking.Budget, 0), Effort: plain(w.OutputConfig.Effort)}
	switch {
	case w.Thinking.Type == "disabled", w.Thinking.Type == "" && t.Effort != "":
		t.Mode = llm.ThinkingOff // with thinking switched off, Claude Code still sends an effort
	case w.Thinking.Type != "":
		t.Mode = llm.ThinkingOn
	}
	return t
}

func (p *Parser) readConversation(req *llm.Request) (err error) {
	w, r := &p.wire, &p.blocks
	if len(w.Messages) == 0 {
		return errors.New("messages must hold at least one message")
	}
	if w.MaxTokens < 0 {
		return errors.New("max_tokens cannot be negative")
	}
	if req.System, err = r.read(w.System, 0); err != nil {
		return fmt.Errorf("system: %w", err)
	}
	for i := range req.System {
		req.System[i].Text = withoutBillingLine(req.System[i].Text)
	}
	p.messages = slices.Grow(p.messages, len(w.Messages))
	req.Messages = p.messages[:len(w.Messages)]
	for i, m := range w.Messages {
		role := named(m.Role, llm.User, llm.Assistant)
		if role != llm.User && role != llm.Assistant && role != llm.System {
			return fmt.Errorf("messages.%d: role must be user, assistant or system", i)
		}
		content, err := r.read(m.Content, 0)
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		req.Messages[i] = llm.Message{Role: role, Content: content}
	}
	return nil
}

func withoutBillingLine(text llm.Text) llm.Text {
	if !bytes.HasPrefix(text, []byte(billingLine)) {
		return text
	}
	_, rest, _ := strings.Cut(text.String(), "\n")
	return llm.NewText(strings.TrimLeft(rest, "\r\n"))
}

func (p *Parser) readTools(req *llm.Request) error {
	p.tools = slices.Grow(p.tools, len(p.wire.Tools))
	req.Tools = p.tools
	for i, t := range p.wire.Tools {
		switch {
		case strings.HasPrefix(t.Type, "web_search"):
			req.WebSearch = &llm.WebSearch{MaxUses: t.MaxUses, AllowedDomains: t.AllowedDomains, BlockedDomains: t.BlockedDomains}
		case t.Name == placeholderTool, t.Type != "" && t.Type != "custom" && !jsonwire.Present(t.Schema):
			// Tools that only Anthropic's servers can run.
		case t.Name == "":
			return fmt.Errorf("tools.%d has no name", i)
		default:
			req.Tools = append(req.Tools, llm.Tool{Name: t.Name, Description: jsonwire.Unquoted(t.Description), Schema: json.RawMessage(t.Schema)})
		}
	}
	return nil
}
