package claudecode

import (
	"encoding/json"
	"errors"

	"patchbay/backend/internal/keyenv"
)

// plan is everything that a launch hands to Claude Code.
type plan struct {
	settings settings
	args     []string
	env      []string
}

// plan routes through --settings because the user's and the project's settings
// outrank the process environment, and --settings outranks them.
func (l Launch) plan(h host, parentEnv []string, settingsPath string, secrets []string) (plan, error) {
	merged, args, err := takeSettings(l.Args, l.Dir)
	if err != nil {
		return plan{}, err
	}
	inherited := []map[string]string{keyenv.Variables(parentEnv)}
	listsModels := false
	for _, source := range append(h.savedSettings(l.Dir), merged) {
		inherited = append(inherited, source.variables())
		listsModels = listsModels || source["availableModels"] != nil
	}
	keys := keyenv.NewFilter(l.Withheld(), secrets, inherited...)
	block := l.variables(keys, inherited)

	delete(merged, "apiKeyHelper")
	if err := refuseKeysOutsideEnv(merged, keys); err != nil {
		return plan{}, err
	}
	env := map[string]any{}
	for name, value := range block {
		env[name] = value
	}
	merged.merge(settings{"env": env, "apiKeyHelper": ""})
	// Auto mode needs a safety check that only Anthropic's servers run. Without it
	// Claude Code asks before acting, unless the user's own flags or settings say otherwise.
	if !l.Monitored {
		merged.merge(settings{"permissions": map[string]any{"disableAutoMode": "disable"}})
	}
	// A model missing from the user's own list is swapped for one that ignores the
	// declared window. An administrator's managed list still outranks this one.
	if listsModels && !l.Monitored {
		merged.merge(settings{"availableModels": l.models()})
	}
	if len(l.StatusLine) > 0 {
		merged["statusLine"] = map[string]any{"type": "command", "command": h.statusLineCommand(l.StatusLine)}
	}

	// Without --model, Claude Code may add a suffix that makes it ignore the declared window.
	if l.Model != "" {
		args = append([]string{"--model", l.Model}, args...)
	}
	return plan{settings: merged, args: append([]string{"--settings", settingsPath}, args...), env: childEnvironment(parentEnv, block)}, nil
}

// Withheld names the variables that must not reach Claude Code, or a terminal that runs it.
func (l Launch) Withheld() []string {
	if l.Token == "" {
		return l.KeyVariables
	}
	return append([]string{keyenv.LoginVariable}, l.KeyVariables...)
}

func (l Launch) models() []any {
	models := []any{l.Model}
	for _, model := range l.Roles {
		if model != "" {
			models = append(models, model)
		}
	}
	return models
}

// refuseKeysOutsideEnv keeps a key out of our settings file. One in the env block
// is blanked, but blanking part of a hook would change what it runs.
func refuseKeysOutsideEnv(given settings, keys keyenv.Filter) error {
	for name, value := range given {
		text, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if name != "env" && keys.FoundIn(string(text)) {
			return errors.New("--settings contains a provider key, which Patchbay never passes to Claude Code; remove it")
		}
	}
	return nil
}
