package traffic

import (
	"bytes"
	"fmt"
	"os"
	"testing"
)

func TestPackWithEverySpanInZstdStillOpens(t *testing.T) {
	f := newFixture(t)
	f.record(f.recorder("s"), nil, nil, nil)
	pack := appendText(nil, []byte("request"))
	request := len(pack)
	pack = appendText(pack, []byte("data: reply\n\n"))
	manifest := len(pack)
	pack = appendText(pack, fmt.Appendf(nil, `{"client":{"method":"POST","url":"/","request":[[0,%d]],"response":[[%[1]d,%d]]}}`, request, manifest-request))
	_, err := f.db.Exec(`INSERT INTO packs VALUES ('old', 's', 0, 0); UPDATE exchanges SET pack = 'old', manifest_at = ?, manifest_bytes = ?`, manifest, len(pack)-manifest)
	if err != nil || os.WriteFile(f.packPath("old"), pack, 0o600) != nil {
		t.Fatal(err)
	}
	if x := f.load(1).Client; string(x.Request) != "request" || string(x.Response) != "data: reply\n\n" {
		t.Errorf("read %q and %q", x.Request, x.Response)
	}
}

func FuzzSpanComesBackWholeOrNotAtAll(f *testing.F) {
	f.Add([]byte("data: {}\n\n"), uint16(9000), uint16(40))
	f.Fuzz(func(t *testing.T, event []byte, repeat, damaged uint16) {
		want := append(bytes.Repeat(event[:min(len(event), 40)], int(repeat)), '.')
		for _, compressed := range [][]byte{appendText(nil, want), appendStream(nil, want)} {
			var got bytes.Buffer
			if err := expand(&got, compressed); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Fatalf("%d bytes came back as %d: %v", len(want), got.Len(), err)
			}
			got.Reset()
			compressed[int(damaged)%len(compressed)] ^= 0x10
			if err := expand(&got, compressed); err == nil && !bytes.Equal(got.Bytes(), want) {
				t.Fatal("a damaged span was read as other content")
			}
		}
	})
}
