package messages

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"patchbay/backend/internal/jsonwire"
	"patchbay/backend/llm"
)

const maxBlockDepth = 4

// wireBlock keeps fields raw, since block types that we do not know may use
// the same names for other shapes.
type wireBlock struct {
	Type      jsonwire.Raw `json:"type"`
	Text      jsonwire.Raw `json:"text"`
	Thinking  jsonwire.Raw `json:"thinking"`
	Signature jsonwire.Raw `json:"signature"`
	Data      jsonwire.Raw `json:"data"`
	ID        jsonwire.Raw `json:"id"`
	Name      jsonwire.Raw `json:"name"`
	Input     jsonwire.Raw `json:"input"`
	ToolUseID jsonwire.Raw `json:"tool_use_id"`
	ToolName  jsonwire.Raw `json:"tool_name"`
	Title     jsonwire.Raw `json:"title"`
	Content   jsonwire.Raw `json:"content"`
	IsError   jsonwire.Raw `json:"is_error"`
	Source    jsonwire.Raw `json:"source"`
	Cache     jsonwire.Raw `json:"cache_control"`
}

type wireSource struct {
	Type      string       `json:"type"`
	MediaType string       `json:"media_type"`
	Data      jsonwire.Raw `json:"data"`
	URL       jsonwire.Raw `json:"url"`
	Content   jsonwire.Raw `json:"content"`
}

// A blockReader reuses its wire blocks from message to message.
type blockReader struct {
	scratch [maxBlockDepth][]wireBlock
	slab    []llm.Block // handed out up to its length
}

// take allocates blocks in batches, each twice the last.
func (r *blockReader) take(n int) []llm.Block {
	if len(r.slab)+n > cap(r.slab) {
		r.slab = make([]llm.Block, 0, max(n, 16, 2*cap(r.slab)))
	}
	from := len(r.slab)
	r.slab = r.slab[:from+n]
	return r.slab[from : from+n : from+n]
}

func (r *blockReader) read(content []byte, depth int) ([]llm.Block, error) {
	switch {
	case !jsonwire.Present(content):
		return nil, nil
	case jsonwire.Is(content, '"'):
		blocks := r.take(1)
		blocks[0].Type, blocks[0].Text = llm.TextBlock, jsonwire.Unquoted(content)
		return blocks, nil
	case !jsonwire.Is(content, '['):
		return nil, errors.New("content must be a string or a list of blocks")
	case depth == maxBlockDepth:
		return nil, fmt.Errorf("content is nested more than %d levels deep", maxBlockDepth)
	}
	wire := &r.scratch[depth]
	clear(*wire)
	if err := jsonwire.DecodePart(content, wire); err != nil {
		return nil, err
	}
	blocks := r.take(len(*wire))
	for i := range blocks {
		if err := r.convert(&(*wire)[i], &blocks[i], depth); err != nil {
			return nil, fmt.Errorf("content.%d: %w", i, err)
		}
	}
	return blocks, nil
}

func (r *blockReader) convert(w *wireBlock, b *llm.Block, depth int) (err error) {
	if jsonwire.Is(w.Cache, '{') {
		if b.Cache = llm.CacheBriefly; bytes.Contains(w.Cache, []byte(`"1h"`)) {
			b.Cache = llm.CacheForAnHour
		}
	}
	switch b.Type = named(w.Type, llm.TextBlock, llm.ToolUseBlock, llm.ToolResultBlock, llm.ThinkingBlock); b.Type {
	case "":
		return errors.New("the block has no type")
	case llm.ThinkingBlock:
		b.Text, b.Signature = jsonwire.Unquoted(w.Thinking), jsonwire.Unquoted(w.Signature)
	case llm.RedactedBlock:
		b.Signature = jsonwire.Unquoted(w.Data)
	case llm.ToolUseBlock:
		b.ID, b.Name, b.Input = plain(w.ID), plain(w.Name), json.RawMessage(w.Input)
	case llm.ToolResultBlock:
		b.ID, b.IsError = plain(w.ToolUseID), string(w.IsError) == "true"
		b.Content, err = r.read(w.Content, depth+1)
	case llm.ToolReferenceBlock:
		b.Name = plain(w.ToolName)
	case llm.ImageBlock, llm.DocumentBlock:
		b.Name = plain(w.Title)
		return r.file(w.Source, b, depth)
	case "search_result":
		b.Content, err = r.read(w.Content, depth+1)
	default:
		b.Text = jsonwire.Unquoted(w.Text)
	}
	return err
}

func (r *blockReader) file(raw []byte, b *llm.Block, depth int) (err error) {
	var source wireSource
	if !jsonwire.Is(raw, '{') || jsonwire.DecodePart(raw, &source) != nil {
		return fmt.Errorf("the %s has no valid source", b.Type)
	}
	switch source.Type {
	case "base64", "url":
		b.Source = &llm.Source{MediaType: source.MediaType, Data: jsonwire.Unquoted(source.Data), URL: jsonwire.Unquoted(source.URL)}
	case "text":
		b.Text = jsonwire.Unquoted(source.Data)
	case "content":
		b.Content, err = r.read(source.Content, depth+1)
	}
	return err
}

// named reads a string, and allocates none for the usual values.
func named[T ~string](raw []byte, usual ...T) T {
	for _, name := range usual {
		if string(jsonwire.Unquoted(raw)) == string(name) {
			return name
		}
	}
	return T(plain(raw))
}

func plain(raw []byte) string { return llm.Text(jsonwire.Unquoted(raw)).String() }
