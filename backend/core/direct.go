package core

import (
	"context"
	"net/http"

	"patchbay/backend/llm"
	"patchbay/backend/llm/messages"
)

// The kinds of session that Patchbay itself is the client of. They have no listener.
const (
	KindAgent  = "agent"
	KindEval   = "eval"
	KindReplay = "replay"
)

func runsClaude(kind string) bool { return kind == KindTerminal || kind == KindCLI }
func listens(kind string) bool    { return runsClaude(kind) || kind == KindServe }

// OpenDirect starts a session of one of those kinds. The result is an
// llm.Model with routing, caps, ledger and capture, until it is closed.
func (c *Core) OpenDirect(ctx context.Context, kind string, req LaunchRequest, o RunOptions) (*Proxy, error) {
	return c.startProxy(ctx, kind, req, o)
}

// Stream implements llm.Model. The exchange is captured as if it had come through a listener.
func (p *Proxy) Stream(ctx context.Context, original *llm.Request) llm.Stream {
	return func(yield func(llm.Event, error) bool) {
		p.direct.RLock()
		defer p.direct.RUnlock()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(p.life, func() { cancel(errStopped) })()
		if p.life.Err() != nil {
			yield(llm.Event{}, errStopped)
			return
		}
		req := *original
		req.Model = p.router.launched.Main.Model
		ctx, capture := p.router.begin(ctx, http.MethodPost, "patchbay://"+p.kind+"/v1/messages", req.Header)
		if capture == nil {
			p.router.Stream(ctx, &req)(yield)
			return
		}
		defer capture.End()
		capture.Keep(messages.Marshal(&req), nil)
		capture.Replied(http.StatusOK, http.Header{"Content-Type": {"text/event-stream"}})
		events := messages.NewStreamWriter(nil, req.Model)
		defer func() { capture.Wrote(events.B) }()
		for e, err := range p.router.Stream(ctx, &req) {
			if err != nil {
				capture.Refused(llm.AsError(err))
				events.Fail(llm.AsError(err))
			} else if events.Write(e); e.Kind == llm.Idle {
				capture.Wrote(events.B)
				events.B = events.B[:0]
			}
			if !yield(e, err) {
				return
			}
		}
	}
}
