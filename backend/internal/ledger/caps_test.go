package ledger

import (
	"context"
	"errors"
	"testing"
	"time"

	"patchbay/backend/llm"
)

// try returns "admitted", "waits" or the name of the cap that refuses.
func (l *Ledger) try(t *testing.T, session string, worst llm.Money) string {
	t.Helper()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	_, err := l.Admit(ctx, session, worst, giveUp)
	if reached, ok := errors.AsType[*CapReached](err); ok {
		return reached.Cap
	} else if errors.Is(err, context.Canceled) {
		return "waits"
	}
	must(t, err)
	return "admitted"
}

func TestCapsCountTheirOwnPeriodAndNothingOutsideIt(t *testing.T) {
	day, month := Day(time.Now()), Month(time.Now())
	for _, c := range []struct {
		column string
		spent  time.Time
		want   string
	}{
		{"day_cap", day.Since, "daily"},
		{"day_cap", day.Since.Add(-time.Millisecond), "admitted"},
		{"day_cap", day.Until.AddDate(0, 0, 30), "daily"}, // the clock has jumped back
		{"month_cap", month.Until, "monthly"},
		{"day_cap", day.Until.AddDate(1, 0, 0), "admitted"}, // recorded while the clock was far ahead
		{"month_cap", month.Since, "monthly"},
		{"month_cap", month.Since.Add(-time.Millisecond), "admitted"},
	} {
		l := newLedger(t)
		l.addSession(t, "s", "/p", 0)
		l.exec(t, `UPDATE settings SET `+c.column+` = ?`, llm.Dollar)
		must(t, l.Record(billed("another", c.spent, llm.Dollar)))
		if got := l.try(t, "s", 1); got != c.want {
			t.Errorf("%s with a dollar spent at %v: %s", c.column, c.spent, got)
		}
	}
}

func TestRequestInFlightHoldsBackOnlyThoseUnderTheSameCap(t *testing.T) {
	l := newLedger(t)
	l.addSession(t, "a", "/p", llm.Dollar)
	l.addSession(t, "b", "/p", llm.Dollar)
	expect := func(session, want string) {
		t.Helper()
		if got := l.try(t, session, unbounded); got != want {
			t.Fatalf("%s: %s, want %s", session, got, want)
		}
	}
	expect("a", "admitted")
	expect("a", "waits")
	expect("b", "admitted")
	must(t, l.Release(t.Context(), "a"))
	l.exec(t, `UPDATE settings SET day_cap = ?`, 10*llm.Dollar)
	expect("a", "waits")
	must(t, l.Release(t.Context(), "b"))
	expect("a", "admitted")
}

func TestUnpricedModelIsJudgedByItsRepliesSinceItsLatestBill(t *testing.T) {
	type reply struct {
		basis  Basis
		status int
	}
	bill, silent, cut, failed := reply{Billed, 200}, reply{Unknown, 200}, reply{Unknown, StatusCancelled}, reply{Free, 500}
	for _, c := range []struct {
		replies        []reply
		bills, refused bool
	}{
		{nil, false, false},
		{[]reply{failed}, false, false},
		{[]reply{silent, failed}, false, true},
		{[]reply{bill, silent}, true, true},
		{[]reply{silent, bill}, false, false},
		{[]reply{cut}, false, true},
		{[]reply{cut}, true, false},
		{[]reply{bill, cut}, false, false},
	} {
		l := newLedger(t)
		l.addSession(t, "s", "/p", llm.Dollar)
		for _, r := range c.replies {
			row := billed("an earlier session", time.Now(), 0)
			row.Basis, row.Status = r.basis, r.status
			must(t, l.Record(row))
		}
		_, err := l.AdmitUnpriced(t.Context(), "s", Unpriced{"a", "m", c.bills}, func() {})
		if c.refused && !errors.Is(err, ErrUncounted) || !c.refused && err != nil {
			t.Errorf("%+v: %v", c, err)
		}
		if !c.refused { // a refusal must leave no hold for the next to wait on
			must(t, l.Release(t.Context(), "s"))
		}
		_, err = l.AdmitUnpriced(t.Context(), "s", Unpriced{"a", "another", c.bills}, func() { t.Fatal("it waits") })
		must(t, err)
	}
}
