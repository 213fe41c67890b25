package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"patchbay/backend/agent/internal/files"
)

type editInput struct {
	FilePath   string `json:"file_path"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (w *Workspace) edit(ctx context.Context, in editInput) (string, error) {
	old, replacement := files.UnixLines(in.OldString), files.UnixLines(in.NewString)
	switch old {
	case "":
		return "", errors.New("old_string is empty; to create a file, use file_write")
	case replacement:
		return "", errors.New("old_string and new_string are the same")
	}
	limit := w.settings.Edit.MaxFileSize
	d, err := w.openExisting(in.FilePath, limit)
	if err != nil {
		return "", err
	}
	if err := w.checkFresh(d); err != nil {
		return "", err
	}
	if !bytes.Equal(d.encoding.Encode(d.text), d.data) {
		return "", fmt.Errorf("%s is damaged UTF-16, which an edit would alter elsewhere too", d.name)
	}
	if err := d.checkEncodable(in.OldString + in.NewString); err != nil {
		return "", err
	}
	plain := files.UnixLines(d.text)
	count := strings.Count(plain, old)
	switch {
	case count == 0:
		return "", fmt.Errorf("old_string is not in %s.%s", d.name, nearestMatch(plain, old))
	case !in.ReplaceAll && strings.Index(plain, old) != strings.LastIndex(plain, old):
		return "", fmt.Errorf("old_string is in %s more than once, first on line %d and last on line %d; include more of the text around it, or set replace_all",
			d.name, lineAt(plain, strings.Index(plain, old)), lineAt(plain, strings.LastIndex(plain, old)))
	case len(replacement)-len(old) > limit/count:
		return "", fmt.Errorf("%s would grow past the limit of %d bytes", d.name, limit)
	}
	if err := w.save(ctx, d, replace(d.text, old, files.LinesLike(d.text, replacement)), limit); err != nil {
		return "", err
	}
	return fmt.Sprintf("Edited %s: %d replaced.", d.name, count), nil
}

// replace lets each \n in old match either line end, and copies everything else as it is.
func replace(text, old, replacement string) string {
	var out strings.Builder
	for plain := files.UnixLines(text); ; {
		before, after, found := strings.Cut(plain, old)
		if !found {
			return out.String() + text
		}
		start := rawLength(text, len(before))
		out.WriteString(text[:start])
		out.WriteString(replacement)
		text, plain = text[start+rawLength(text[start:], len(old)):], after
	}
}

// rawLength is how many bytes of text make up the first n of UnixLines(text).
func rawLength(text string, n int) int {
	length := 0
	for range n {
		if strings.HasPrefix(text[length:], "\r\n") {
			length++
		}
		length++
	}
	return length
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
