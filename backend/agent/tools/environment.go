package tools

import (
	"os"

	"patchbay/backend/internal/keyenv"
	"patchbay/backend/provider"
)

// environment is what the programs that the tools start inherit.
func (w *Workspace) environment() []string {
	return keyenv.Without(os.Environ(), append(provider.KeyVariables(), keyenv.LoginVariable), w.settings.Bash.Secrets...)
}
