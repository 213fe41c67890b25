package store

import (
	"io/fs"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestUpgradeKeepsAccountsWhoseKeysHaveNoFingerprintYet(t *testing.T) {
	released := fstest.MapFS{}
	names, _ := fs.Glob(embedded, "migrations/0000[1-5]_*")
	for _, name := range names {
		text, _ := embedded.ReadFile(name)
		released[name] = &fstest.MapFile{Data: text}
	}
	dir := t.TempDir()
	db, err := OpenFile(t.Context(), filepath.Join(dir, FileName), released)
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(`INSERT INTO accounts VALUES ('id', 'openai', 'Work', 'http://127.0.0.1:1/v1', 'chat', 1)`)
	if db.Close(); err != nil {
		t.Fatal(err)
	}
	if db, err = Open(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var row string
	if err := db.QueryRow(`SELECT json_array(name, has_key, key_fingerprint, key_saved_at) FROM accounts`).Scan(&row); row != `["Work",1,"",0]` {
		t.Errorf("the account is %s: %v", row, err)
	}
}
