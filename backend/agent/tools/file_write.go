package tools

import (
	"cmp"
	"context"
	"fmt"

	"patchbay/backend/agent/internal/files"
)

type writeInput struct {
	FilePath string `json:"file_path"`
	Content  string `json:"content"`
}

func (w *Workspace) write(ctx context.Context, in writeInput) (string, error) {
	d, err := w.open(in.FilePath, w.settings.Edit.MaxFileSize)
	if err != nil {
		return "", err
	}
	if d.text != "" && w.lastSeen(d.name) == "" {
		return "", fmt.Errorf("%s already exists; read it before you replace it", d.name)
	}
	if err := cmp.Or(w.checkFresh(d), d.checkEncodable(in.Content)); err != nil {
		return "", err
	}
	if err := w.save(ctx, d, files.LinesLike(d.text, in.Content), w.settings.Write.MaxFileSize); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s.", d.name), nil
}
