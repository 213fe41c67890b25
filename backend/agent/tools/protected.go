package tools

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"patchbay/backend/agent/internal/files"
)

// protectedPaths are where Git and Claude Code find commands to run, so an edit
// there would get round the approval of commands. Claude Code's agents, commands
// and skills can declare hooks.
var protectedPaths = []string{
	".git", ".gitconfig", ".config/git", ".githooks", ".husky", ".mcp.json",
	".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".claude/agents", ".claude/commands", ".claude/skills",
}

// runsCommands reports whether a resolved path lies in a protected one, at any
// depth, in one that Git's settings name, or where one of those is linked to.
func (w *Workspace) runsCommands(ctx context.Context, path string) bool {
	parts := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	for i, part := range parts {
		parts[i] = strings.TrimRight(part, ". ") // Windows ignores these
	}
	plain := strings.Join(parts, "/") + "/"
	liesIn := func(place string) bool {
		target, err := files.Real(files.Join(w.folder.Root, place))
		return err == nil && files.Within(strings.ToLower(target), strings.ToLower(path))
	}
	return slices.ContainsFunc(protectedPaths, func(protected string) bool {
		return strings.Contains(plain, "/"+protected+"/") || liesIn(protected)
	}) || slices.ContainsFunc(w.gitPaths(ctx, w.folder.Root, path), liesIn)
}
