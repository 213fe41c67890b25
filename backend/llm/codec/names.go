package codec

import (
	"strings"

	"patchbay/backend/llm"
)

const (
	maxNameLength  = 64
	nameHashLength = 10
)

var legalInName = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-" {
		table[c] = true
	}
	return table
}()

func isLegalName(name string) bool {
	for _, c := range []byte(name) {
		if !legalInName[c] {
			return false
		}
	}
	return true
}

// ToolName returns a name that every provider accepts. A changed name depends
// only on the original and ends in its hash, so it is stable and distinct.
func ToolName(name string) string {
	if len(name) <= maxNameLength && isLegalName(name) {
		return name
	}
	legal := strings.Map(func(r rune) rune {
		if !isLegalName(string(r)) {
			return '_'
		}
		return r
	}, name)
	return legal[:min(len(legal), maxNameLength-nameHashLength-1)] + "_" + digest(name, nameHashLength)
}

// OriginalName undoes ToolName for one of the offered tools.
func OriginalName(req *llm.Request, sent string) string {
	for _, t := range req.Tools {
		if ToolName(t.Name) == sent {
			return t.Name
		}
	}
	return sent
}
