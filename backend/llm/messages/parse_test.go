package messages

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const conversation = `{"system":[{"text":"s","type":"text"}],"tools":[{"name":"t","input_schema":{}},{"type":"web_search_1","max_uses":2}],"max_tokens":9,` +
	`"messages":[{"role":"user","content":"a"},{"content":[{"type":"tool_use","id":"i","name":"t","input":{}}],"role":"assistant"},` +
	`{"role":"user","content":[{"content":[{"type":"text","text":"r"},{"type":"image","source":{"type":"url","url":"u"}}],"tool_use_id":"i","type":"tool_result"},{"type":"text","text":"b"}]}]}`

func FuzzResetParserReadsLikeANewOne(f *testing.F) {
	f.Add([]byte(conversation), []byte(`{"messages":[{"role":"user","content":[{"type":"text"}]}]}`))
	f.Add([]byte(conversation[:300]), []byte(conversation))
	f.Fuzz(func(t *testing.T, earlier, body []byte) {
		var used Parser
		_, _ = used.Parse(earlier)
		used.Reset()
		got, err := used.Parse(body)
		want, wantErr := Parse(body)
		if !reflect.DeepEqual(err, wantErr) || err == nil && !bytes.Equal(Marshal(got), Marshal(want)) {
			t.Errorf("read %+v, %v; a new parser reads %+v, %v", got, err, want, wantErr)
		}
	})
}

func TestTypeThatIsNoStringIsRefused(t *testing.T) {
	for right, wrong := range map[string]string{`"type":"url"`: `"type":5`, `"url":"u"`: `"media_type":[]`, `"input_schema":{}`: `"type":5`} {
		if _, err := Parse([]byte(strings.Replace(conversation, right, wrong, 1))); err == nil {
			t.Errorf("%s was taken in place of %s", wrong, right)
		}
	}
}

func TestLayoutDoesNotChangeARequest(t *testing.T) {
	want, err := Parse([]byte(conversation))
	if err != nil || len(want.Messages[2].Content[0].Content) != 2 || want.WebSearch.MaxUses != 2 {
		t.Fatalf("%+v, %v", want, err)
	}
	for _, indent := range []string{" ", "\r\t"} {
		laidOut := bytes.NewBufferString("\uFEFF")
		_ = json.Indent(laidOut, []byte(conversation+"\n"), "", indent)
		for _, body := range [][]byte{laidOut.Bytes(), bytes.ReplaceAll(laidOut.Bytes(), []byte("\n"), nil)} {
			if got, err := Parse(bytes.ReplaceAll(body, []byte(`"role"`), []byte(`"r\u006fle"`))); err != nil || !bytes.Equal(Marshal(got), Marshal(want)) {
				t.Errorf("%s: %v", body, err)
			}
		}
	}
}
