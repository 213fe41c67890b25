package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"patchbay/backend/internal/store"
	"patchbay/backend/llm"
	"patchbay/backend/provider"
)

const checkTime = 20 * time.Second

// An Account is one connection to a provider. It never holds the key.
type Account struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	Name     string `json:"name"`
	BaseURL  string `json:"baseUrl"`
	API      string `json:"api"`
	Local    bool   `json:"local"`
	// Key says where the key is: keyring, memory, environment, none or missing.
	Key string `json:"key"`

	hasKey   bool // one was entered for this address
	readsEnv bool // the provider's usual variable applies

	keyFingerprint string
	keySavedAt     int64
}

// NewAccount is what the user enters to connect a provider.
type NewAccount struct {
	Provider     string `json:"provider"`
	Name         string `json:"name"`
	BaseURL      string `json:"baseUrl"`
	API          string `json:"api"`
	Key          string `json:"key"`
	HoldInMemory bool   `json:"holdInMemory"`
}

func (a *Account) preset() provider.Preset {
	p, _ := provider.FindPreset(a.Provider) // checked when the account was made
	return p
}

func (a *Account) client(key string) (*provider.Client, error) {
	client, err := provider.New(provider.Endpoint{Provider: a.Provider, BaseURL: a.BaseURL, API: provider.API(a.API), Key: key, Account: a.ID})
	if err != nil {
		return nil, asProblem(InvalidInput, err)
	}
	return client, nil
}

// draftAccount checks and normalises an account that is not saved yet.
func draftAccount(providerID, baseURL, api string) (Account, error) {
	a := Account{Provider: providerID, BaseURL: strings.TrimSpace(baseURL), API: api}
	a.BaseURL = cmp.Or(a.BaseURL, defaultAddress(a.preset()))
	client, err := a.client("")
	if err != nil {
		return a, err
	}
	p := client.Preset
	a = Account{ID: p.ID, Provider: p.ID, Name: p.Name, BaseURL: client.BaseURL, API: string(client.API)}
	if p.ID == provider.Custom {
		_, a.Name, _ = strings.Cut(strings.TrimSuffix(a.BaseURL, "/v1"), "://")
	}
	a.derive()
	return a, nil
}

func (a *Account) derive() {
	p := a.preset()
	a.Local = !p.NeedsKey() && provider.IsLocalAddress(a.BaseURL)
	a.readsEnv = a.ID == p.ID && a.atUsualAddress()
}

func (a *Account) atUsualAddress() bool {
	usual, _ := provider.CleanURL(defaultAddress(a.preset())) // a custom endpoint has none
	return sameHost(a.BaseURL, usual)
}

func sameHost(a, b string) bool {
	origin := func(address string) string { return strings.Join(strings.SplitN(address+"///", "/", 4)[:3], "/") }
	return origin(a) == origin(b)
}

func (c *Core) savedAccounts(ctx context.Context) ([]Account, error) {
	accounts, err := store.List(ctx, c.db, func(a *Account) []any {
		return []any{&a.ID, &a.Provider, &a.Name, &a.BaseURL, &a.API, &a.hasKey, &a.keyFingerprint, &a.keySavedAt}
	}, `SELECT id, provider, name, base_url, api, has_key, key_fingerprint, key_saved_at FROM accounts ORDER BY rowid`)
	for i := range accounts {
		accounts[i].derive()
		c.keys.Follow(accounts[i].keyName(), accounts[i].keySavedAt)
	}
	return accounts, err
}

const insertAccount = `INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?, ?)`

func (a *Account) columns() []any {
	return []any{a.ID, a.Provider, a.Name, a.BaseURL, a.API, a.hasKey, a.keyFingerprint, a.keySavedAt}
}

// Accounts lists the saved accounts.
func (c *Core) Accounts(ctx context.Context) ([]Account, error) {
	accounts, err := c.savedAccounts(ctx)
	for i := range accounts {
		accounts[i].Key = c.keySource(ctx, &accounts[i])
		c.addFingerprint(ctx, &accounts[i])
	}
	return accounts, err
}

// account finds a saved account by id or name. A preset needs no saving when
// it is keyless or its key is in the environment.
func (c *Core) account(ctx context.Context, id string) (Account, error) {
	saved, err := c.savedAccounts(ctx)
	if err != nil {
		return Account{}, err
	}
	id = strings.TrimSpace(id)
	preset, isPreset := provider.FindPreset(id)
	for _, matches := range []func(Account) bool{
		func(a Account) bool { return strings.EqualFold(a.ID, id) },
		func(a Account) bool { return strings.EqualFold(a.Name, id) },
		func(a Account) bool { return isPreset && a.Provider == preset.ID },
	} {
		if i := slices.IndexFunc(saved, matches); i >= 0 {
			return saved[i], nil
		}
	}
	return draftAccount(id, "", "")
}

// AddAccount checks the address and the key with the provider, and only then saves them.
func (c *Core) AddAccount(ctx context.Context, n NewAccount) (Account, error) {
	a, err := draftAccount(n.Provider, n.BaseURL, n.API)
	if err != nil {
		return a, err
	}
	saved, err := c.savedAccounts(ctx)
	if err != nil {
		return a, err
	}
	name := cmp.Or(strings.TrimSpace(n.Name), a.Name)
	a.Name = name
	for i := 2; slices.ContainsFunc(saved, func(s Account) bool { return s.ID == a.ID }); i++ {
		a.ID = fmt.Sprintf("%s-%d", a.Provider, i)
	}
	for i := 2; slices.ContainsFunc(saved, func(s Account) bool { return strings.EqualFold(s.Name, a.Name) }); i++ {
		a.Name = fmt.Sprintf("%s %d", name, i)
	}
	a.derive()
	if strings.TrimSpace(n.Key) != "" {
		err = c.storeKey(ctx, &a, n.Key, n.HoldInMemory)
	} else {
		err = c.testAccount(ctx, &a)
	}
	if err != nil {
		return a, err
	}
	_, err = c.db.ExecContext(ctx, insertAccount, a.columns()...)
	a.Key = c.keySource(ctx, &a)
	return a, cmp.Or(err, c.revise(ctx))
}

// ReplaceKey checks a key and puts it in the old one's place.
func (c *Core) ReplaceKey(ctx context.Context, accountID, key string, holdInMemory bool) error {
	a, err := c.account(ctx, accountID)
	if err != nil {
		return err
	}
	if err := c.storeKey(ctx, &a, key, holdInMemory); err != nil {
		return err
	}
	_, err = c.db.ExecContext(ctx, insertAccount+` ON CONFLICT DO UPDATE SET has_key = 1, key_fingerprint = excluded.key_fingerprint, key_saved_at = excluded.key_saved_at`, a.columns()...)
	return cmp.Or(err, c.revise(ctx))
}

// TestAccount asks the provider whether it accepts the account's key.
func (c *Core) TestAccount(ctx context.Context, id string) error {
	a, err := c.account(ctx, id)
	if err != nil {
		return err
	}
	return c.testAccount(ctx, &a)
}

func (c *Core) testAccount(ctx context.Context, a *Account) error {
	client, err := c.connect(ctx, a)
	if err != nil {
		return err
	}
	return check(ctx, client)
}

func check(ctx context.Context, client *provider.Client) error {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	err := client.Check(ctx)
	e, answered := errors.AsType[*llm.Error](err)
	switch {
	case err == nil:
		return nil
	case answered && (e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden || strings.Contains(strings.ToLower(e.Message), "api key")):
		return problem(BadKey, "%s did not accept the key. Check that all of it was copied, and that it is still active.", client.Name())
	}
	return asProblem(Unreachable, err)
}

// RemoveAccount forgets an account and removes its key from the keyring. Its costs stay.
func (c *Core) RemoveAccount(ctx context.Context, id string) error {
	a, err := c.account(ctx, id)
	if err != nil {
		return err
	}
	if err := c.forgetKey(ctx, &a); err != nil {
		return err
	}
	_, err = c.db.ExecContext(ctx, `DELETE FROM accounts WHERE id = ?1; DELETE FROM model_overrides WHERE account = ?1`, a.ID)
	return cmp.Or(err, c.revise(ctx))
}
