package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"patchbay/backend/internal/jsonwire"
	"patchbay/backend/internal/ledger"
	"patchbay/backend/internal/store"
	"patchbay/backend/internal/traffic"
	"patchbay/backend/llm"
	"patchbay/backend/provider"
)

const (
	bytesPerToken = 4
	maxNoteBytes  = 200
)

// meter is the stage that holds a request to its caps and records it. The row
// is committed before the Stopped event, so a reply that a client has received
// whole is always in the ledger.
func (r *router) meter(ctx context.Context, req *llm.Request, to *route, how attempt) llm.Stream {
	return func(yield func(llm.Event, error) bool) {
		m := measurement{req: req, to: to, Row: ledger.Row{
			Session: r.session, Account: to.ref.Account, Model: to.ref.Model, Kind: requestKind(req), Fallback: how.fallback,
		}}
		capture := traffic.From(ctx)
		capture.Routed(&m.Row)
		if how.capped && to.profile.priceSource != priceLocal {
			var err error
			if m.Hold, err = r.admit(ctx, req, to); err != nil {
				yield(llm.Event{}, err)
				return
			}
		}
		model := to.model
		if how.through != nil {
			model = how.through
		}
		m.Started = time.Now()
		record := func(status int, message string) error {
			if m.settle(status, r.core.withoutKeys(message)); how.subscription && m.Basis != ledger.Free {
				m.Basis, m.Equivalent, m.Cost = ledger.Subscription, m.Cost, 0
			}
			defer capture.Settled(&m.Row)
			defer r.core.notify()
			return r.record(ctx, &m)
		}
		for e, err := range model.Stream(tapped(ctx), req) {
			switch {
			case err != nil && ctx.Err() != nil:
				yield(llm.Event{}, cmp.Or(record(ledger.StatusCancelled, ""), err))
				return
			case err != nil:
				failure := llm.AsError(err)
				yield(llm.Event{}, cmp.Or(record(failure.Status, failure.Message), err))
				return
			case e.Kind == llm.Stopped:
				if err := record(http.StatusOK, ""); err != nil {
					yield(llm.Event{}, err)
				} else if m.counted || yield(llm.Event{Kind: llm.Counted, Usage: &m.Usage}, nil) { // Claude Code compacts by this count
					yield(e, nil)
				}
				return
			}
			capture.Observe(&e)
			if m.observe(&e); !yield(e, nil) {
				break
			}
		}
		_ = record(ledger.StatusCancelled, "") // nobody is left to tell, and the ledger keeps the row
	}
}

func requestKind(req *llm.Request) string {
	switch class := req.Header.Get(classHeader); class {
	case "subagent", "compaction", "auxiliary":
		return class
	}
	return "main"
}

func (r *router) admit(ctx context.Context, req *llm.Request, to *route) (hold ledger.Hold, err error) {
	var swept time.Time
	waiting := func() {
		if time.Since(swept) > time.Second { // a killed process leaves its holds behind
			swept = time.Now()
			_ = r.core.sweep(ctx) // the ledger reports a database that fails
		}
	}
	if price := to.profile.Price; price != nil {
		// Twice the list price, since another host of the same model may charge more.
		usage := llm.Usage{CacheWrite: llm.TokenCeiling(req) / 2, Output: cmp.Or(req.MaxTokens, usualMaxOutput)}
		hold, err = r.core.ledger.Admit(ctx, r.session, 2*price.Cost(usage, time.Now()), waiting)
	} else {
		hold, err = r.core.ledger.AdmitUnpriced(ctx, r.session, ledger.Unpriced{Account: to.ref.Account, Model: to.ref.Model, Bills: to.account.preset().Bills}, waiting)
	}
	if reached, ok := errors.AsType[*ledger.CapReached](err); ok {
		return 0, r.refuse(http.StatusPaymentRequired, reached.Error()+" Raise the cap in Patchbay to go on.")
	}
	if errors.Is(err, ledger.ErrUncounted) {
		return 0, r.refuse(http.StatusPaymentRequired, fmt.Sprintf(
			"Patchbay stopped this request: %s has no known price, so a spending cap cannot be kept. Set its price in Patchbay, or with --price.", to.ref.Model))
	}
	return hold, store.Explain(err)
}

// A measurement is a ledger row in the making.
type measurement struct {
	ledger.Row
	req *llm.Request
	to  *route

	counted     bool
	outputBytes int
}

func (m *measurement) observe(e *llm.Event) {
	switch e.Kind {
	case llm.Accepted:
		m.Generation = cmp.Or(m.Generation, e.Text[:min(len(e.Text), maxNoteBytes)])
	case llm.Counted:
		m.counted, m.Usage = true, *e.Usage
	case llm.Changed:
		m.Changes = strings.TrimPrefix(m.Changes+"\n"+e.Text, "\n")
	case llm.TextDelta, llm.ThinkingDelta:
		m.outputBytes += len(e.Text)
	case llm.WholeBlock:
		m.outputBytes += len(e.Block.Input)
	}
	if m.FirstToken == 0 && e.IsContent() {
		m.FirstToken = time.Since(m.Started)
	}
}

// settle prices the request: as billed, else by estimate, else as unknown.
func (m *measurement) settle(status int, message string) {
	m.Status, m.Error, m.Duration = status, message, time.Since(m.Started)
	// A request that failed without output was not worked on. One that the client left may have been.
	if status != http.StatusOK && status != ledger.StatusCancelled && !m.counted && m.outputBytes == 0 {
		m.Basis = ledger.Free
		return
	}
	if m.Usage.Prompt() == 0 {
		m.Usage.Input = llm.EstimateTokens(m.req)
	}
	if !m.counted || status != http.StatusOK && m.Usage.Billed == nil {
		m.Usage.Output = max(m.Usage.Output, (m.outputBytes+bytesPerToken-1)/bytesPerToken)
	}
	price := m.to.profile.Price
	if price != nil {
		m.Price = string(jsonwire.Marshal(price.At(m.Usage.Prompt(), m.Started)))
	}
	switch {
	case m.Usage.Billed != nil:
		m.Cost, m.Basis = *m.Usage.Billed, ledger.Billed
	case price == nil:
		m.Basis = ledger.Unknown
	case m.to.profile.priceSource == priceLocal:
		m.Basis = ledger.Free
	default:
		m.Cost, m.Basis = price.Cost(m.Usage, m.Started), ledger.Estimated
	}
}

// record commits a priced row, and has its bill fetched later if it has none and the provider keeps them.
func (r *router) record(ctx context.Context, m *measurement) error {
	if m.Basis != ledger.Subscription { // a plan costs the same with or without the cache
		m.Saved = cacheSaving(m.to.profile.Price, m.Usage, m.Started)
	}
	if m.Basis != ledger.Billed && m.Generation != "" && m.to.account.Provider == provider.OpenRouter {
		m.BillAt = m.to.account.BaseURL
		defer r.core.wakeBills()
	}
	if m.Status == http.StatusOK {
		r.noteRepeats(ctx, m.req)
	}
	return r.core.ledger.Record(&m.Row)
}

func cacheSaving(price *provider.Price, used llm.Usage, at time.Time) llm.Money {
	if price == nil || used.Prompt() == used.Input {
		return 0
	}
	return price.Cost(llm.Usage{Input: used.Prompt(), Output: used.Output, Searches: used.Searches}, at) - price.Cost(used, at)
}
