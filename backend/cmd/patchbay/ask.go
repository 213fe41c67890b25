package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"patchbay/backend/core"
)

// keyringPatience is how long the keyring may be silent before the user is told what the wait is for.
const keyringPatience = 2 * time.Second

// complete finds the model and the key that the flags leave open: in the
// environment, or by asking. It returns the account as it then is.
func (f *routeFlags) complete(ctx context.Context, c *core.Core, account core.Account) (core.Account, error) {
	_, usual := variable("MODEL")
	f.model = cmp.Or(strings.TrimSpace(f.model), usual)
	if c.ParseModel(ctx, f.model, account.ID).Account != account.ID { // MODEL@PROVIDER needs nothing of this account
		return account, nil
	}
	keyErr := whileWaitingForKeyring(func() error { return c.FindKey(ctx, account) })
	if hasCode(keyErr, core.KeyMissing, core.KeyringUnavailable) && atTerminal() {
		if keyErr = askForKey(ctx, c, account, keyErr); keyErr != nil {
			return account, keyErr
		}
		var err error
		if account, err = c.Account(ctx, f.endpoint); err != nil { // saving may have given it another id
			return account, err
		}
	}
	if keyErr == nil && f.refresh {
		if _, err := fetchModels(ctx, c, account, true); err != nil {
			return account, err
		}
	}
	if keyErr == nil && f.model == "" {
		if f.model = c.OnlyModel(ctx, account); f.model == "" && atTerminal() {
			f.model, keyErr = askForModel(ctx, c, account)
			return account, keyErr
		}
	}
	return account, whatIsMissing(account, keyErr, f.model)
}

func whatIsMissing(account core.Account, keyErr error, model string) error {
	switch {
	case hasCode(keyErr, core.KeyMissing):
		keyErr = fmt.Errorf("there is no key for %s: run patchbay keys set %s%s", account.Name, account.ID, prefixed(", or set ", account.KeyVariable()))
	case hasCode(keyErr, core.KeyringUnavailable):
		keyErr = keyringFailure(account, keyErr)
	}
	if model == "" {
		return errors.Join(keyErr, errors.New("name a model with --model or PATCHBAY_MODEL; patchbay --top-models suggests some"))
	}
	return keyErr
}

// keyringFailure adds the way to do without the keyring.
func keyringFailure(account core.Account, err error) error {
	if account.KeyVariable() == "" {
		return err
	}
	return fmt.Errorf("%w Without it, set %s.", err, account.KeyVariable())
}

func hasCode(err error, codes ...string) bool {
	p, ok := errors.AsType[*core.Problem](err)
	return ok && slices.Contains(codes, p.Code)
}

func whileWaitingForKeyring(do func() error) error {
	notice := time.AfterFunc(keyringPatience, func() { say("Waiting for the system keyring, which may be asking for its password.") })
	defer notice.Stop()
	return do()
}

func checkKeyring(ctx context.Context, c *core.Core) error {
	return whileWaitingForKeyring(func() error { return c.CheckKeyring(ctx) })
}

// askForKey goes on until the provider accepts a key, and offers to keep it if the keyring works.
func askForKey(ctx context.Context, c *core.Core, account core.Account, missing error) error {
	keyringErr := missing
	if !hasCode(missing, core.KeyringUnavailable) {
		keyringErr = checkKeyring(ctx, c)
	}
	if keyringErr != nil {
		say("%v A key that you enter now is for this run only.", keyringErr)
	}
	sayWhereKeysAre(c, account)
	for {
		key, err := readLine(keyPrompt(account), true)
		if err != nil {
			return err
		}
		if err = c.HoldKey(ctx, account, key); err == nil && keyringErr == nil {
			return offerKeyring(ctx, c, account, key)
		} else if !hasCode(err, core.BadKey) {
			return err
		}
		say("%v", err)
	}
}

func keyPrompt(account core.Account) string {
	return core.Printable(account.Name) + " key (not shown): "
}

func sayWhereKeysAre(c *core.Core, account core.Account) {
	for _, p := range c.Providers() {
		if p.ID == account.Provider && p.KeyPage != "" {
			say("%s needs a key. You can make one at %s", account.Name, p.KeyPage)
		}
	}
}

func offerKeyring(ctx context.Context, c *core.Core, account core.Account, key string) error {
	answer, err := readLine("Save it in the system keyring? [Y/n] ", false)
	if err != nil || strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "n") {
		return err
	}
	if err := c.SaveAccount(ctx, account, key); err != nil {
		say("%v The key will be used for this run only.", err)
	}
	return nil
}

func askForModel(ctx context.Context, c *core.Core, account core.Account) (string, error) {
	list, err := fetchModels(ctx, c, account, false)
	if err != nil {
		say("%v", err) // a name can still be typed
	}
	model, err := pick(newPicker(list))
	if err == nil {
		say("Next time, --model %s or PATCHBAY_MODEL skips this question.", model)
	}
	return model, err
}
