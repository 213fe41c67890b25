package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"patchbay/backend/agent/internal/clip"
)

// Every skill's name and description are in every request.
const (
	maxName        = 64
	maxDescription = 400
)

// maxFrontMatter bounds the YAML parser's search for repeated keys, which is quadratic.
const maxFrontMatter = 32 << 10

// parse reads a SKILL.md. Without front matter, a skill is named after its
// folder and described by its first line.
func parse(folderName, text string) (Skill, error) {
	header, body, err := splitFrontMatter(text)
	if err != nil {
		return Skill{}, err
	}
	if len(header) > maxFrontMatter {
		return Skill{}, fmt.Errorf("its front matter is longer than %d bytes", maxFrontMatter)
	}
	front := readFrontMatter(header)
	if body = strings.TrimSpace(body); body == "" {
		return Skill{}, errors.New("it has no instructions")
	}
	name := cmp.Or(oneLine(front.Name), oneLine(folderName))
	if len(name) > maxName {
		return Skill{}, fmt.Errorf("its name is longer than %d bytes", maxName)
	}
	firstLine, _, _ := strings.Cut(body, "\n")
	description := cmp.Or(oneLine(front.Description), oneLine(strings.TrimLeft(firstLine, "#")))
	return Skill{Name: name, Description: clip.End(description, maxDescription), Body: body}, nil
}

type frontMatter struct{ Name, Description string }

// readFrontMatter also takes what people write for YAML, such as a description with a bare colon.
func readFrontMatter(header string) (front frontMatter) {
	if yaml.Unmarshal([]byte(header), &front) == nil {
		return front
	}
	values, key := map[string]string{}, ""
	for line := range strings.Lines(header) {
		if line[0] != ' ' && line[0] != '\t' { // an indented line continues the value
			key, line, _ = strings.Cut(line, ":")
			line = strings.TrimLeft(strings.TrimSpace(line), ">|-")
		}
		values[key] += " " + line
	}
	plain := func(key string) string { return strings.Trim(oneLine(values[key]), `"'`) }
	return frontMatter{plain("name"), plain("description")}
}

func splitFrontMatter(text string) (header, body string, err error) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", text, nil
	}
	end := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return rest[:end], rest[end+len(line):], nil
		}
		end += len(line)
	}
	return "", "", errors.New("its front matter has no closing ---")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
