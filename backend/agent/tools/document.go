package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"patchbay/backend/agent/internal/files"
)

// A document is a text file as it was when opened.
type document struct {
	path     string
	name     string
	exists   bool
	data     []byte
	text     string // decoded, with the file's own line ends
	encoding files.Encoding
}

func (w *Workspace) open(name string, limit int) (*document, error) {
	real, err := w.folder.Resolve(name)
	if err != nil {
		return nil, err
	}
	d := &document{path: real, name: w.folder.Name(real)}
	if d.data, err = files.Read(real, limit); errors.Is(err, fs.ErrNotExist) {
		return d, nil
	} else if err != nil {
		return nil, err
	}
	text, encoding, err := files.Decode(d.data)
	if err != nil {
		return nil, fmt.Errorf("%s is not text: %w", d.name, err)
	}
	d.exists, d.text, d.encoding = true, string(text), encoding
	return d, nil
}

func (w *Workspace) openExisting(name string, limit int) (*document, error) {
	d, err := w.open(name, limit)
	if err == nil && !d.exists {
		return nil, fmt.Errorf("%s does not exist", d.name)
	}
	return d, err
}

// checkFresh refuses a file that has changed since the model saw it.
func (w *Workspace) checkFresh(d *document) error {
	if seen := w.lastSeen(d.name); d.exists && seen != "" && seen != digestOf(d.data) {
		return fmt.Errorf("%s has changed since you read it; read it again first", d.name)
	}
	return nil
}

// checkEncodable refuses to put UTF-8 into a file in a legacy code page, whose
// other characters the model has seen only as U+FFFD.
func (d *document) checkEncodable(text string) error {
	if !utf8.ValidString(d.text) && strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return fmt.Errorf("%s is not UTF-8, so only its ASCII text can be changed; for more, it must be converted first", d.name)
	}
	return nil
}

// save gives a document new text, once that is approved, and records the edit.
func (w *Workspace) save(ctx context.Context, d *document, text string, limit int) error {
	data := d.encoding.Encode(text)
	if len(data) > limit {
		return fmt.Errorf("%s would have %d bytes, over the limit of %d", d.name, len(data), limit)
	}
	if d.exists && bytes.Equal(data, d.data) {
		return nil
	}
	before := files.UnixLines(d.text)
	// udiff.Unified would end the program on this error.
	diff, err := udiff.ToUnified(d.name, d.name, before, udiff.Lines(before, files.UnixLines(text)), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Errorf("the change to %s cannot be shown: %w", d.name, err)
	}
	proposal := Proposal{Action: EditFile, Path: d.name, Diff: diff}
	if w.runsCommands(ctx, d.path) {
		proposal.Action = EditProtected
	}
	if err := w.host.Approve(ctx, proposal); err != nil {
		return err
	}
	// The user may have worked on the file while the question was open.
	if now, err := w.open(d.path, len(d.data)); err != nil || now.path != d.path || now.exists != d.exists || !bytes.Equal(now.data, d.data) {
		return fmt.Errorf("%s changed while the edit waited for approval; read it again first", d.name)
	}
	if err := files.Write(d.path, data); err != nil {
		return err
	}
	edit := Edit{Path: d.name, Created: !d.exists, Before: d.data, After: digestOf(data), Size: len(data)}
	w.markSeen(d.name, edit.After)
	w.host.Edited(edit, proposal.Diff)
	return nil
}
