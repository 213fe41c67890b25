package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"patchbay/backend/internal/store"
	"patchbay/backend/llm"
)

// A Hold sets aside the most that a request in flight can cost. Zero is none.
type Hold int64

const (
	// unbounded is the worst case of a request without a price. No other starts until it ends.
	unbounded = 1_000_000 * llm.Dollar
	// firstGuess covers a bill above the list price until the session has seen one.
	firstGuess = llm.Dollar / 4
	// clockSlack is how far into the future spending counts toward today and this
	// month, so that a clock which jumps back does not reopen a cap.
	clockSlack = 40 * 24 * time.Hour
	recheck    = 20 * time.Millisecond
)

// A CapReached error says which cap stops a request.
type CapReached struct {
	Cap          string // session, daily or monthly
	Limit, Spent llm.Money
	Ahead        llm.Money // the part of Spent that is dated after today
}

func (e *CapReached) Error() string {
	message := fmt.Sprintf("Patchbay stopped this request: %s is spent, and the %s cap is %s.", e.Spent, e.Cap, e.Limit)
	if e.Ahead > 0 {
		message += fmt.Sprintf(" Of that, %s is dated after today, so check this computer's clock.", e.Ahead)
	}
	return message
}

// Admit lets a request start if the session's, the day's and the month's caps
// would still have room even if every request in flight, in any process, cost
// its worst. Otherwise it waits for those to end, calling waiting meanwhile.
// So a cap is passed by at most the one request that reaches it.
func (l *Ledger) Admit(ctx context.Context, session string, worst llm.Money, waiting func()) (Hold, error) {
	return l.admit(ctx, session, worst, nil, waiting)
}

// An Unpriced model can be held to a cap only by what its provider says that each reply cost.
type Unpriced struct {
	Account, Model string
	Bills          bool // the provider is known to say
}

// ErrUncounted means that a model without a price has replied without saying what that cost.
var ErrUncounted = errors.New("the model's cost cannot be counted")

// AdmitUnpriced is Admit for a model without a price. It goes by that model's
// requests in every session, so no restart or new session earns it another try.
func (l *Ledger) AdmitUnpriced(ctx context.Context, session string, model Unpriced, waiting func()) (Hold, error) {
	return l.admit(ctx, session, unbounded, &model, waiting)
}

// check goes by the model's latest bill or whole reply. With neither, a reply that was cut short
// counts, unless the provider is known to report costs. It reads the daily sums, as an index would slow every commit.
func (m *Unpriced) check(tx *sql.Tx) error {
	var uncounted bool
	err := tx.QueryRow(`SELECT CASE WHEN unknown > 0 THEN coalesce((SELECT basis = 'unknown' FROM requests
			WHERE id BETWEEN earliest AND latest AND account = ?1 AND model = ?2 AND (basis = 'billed' OR basis = 'unknown' AND status = 200)
			ORDER BY id DESC LIMIT 1), NOT ?3) ELSE false END
		FROM (SELECT sum(unknown_requests) AS unknown, min(first_request) AS earliest, max(last_request) AS latest
			FROM spend WHERE span = 96 AND account = ?1 AND model = ?2)`, m.Account, m.Model, m.Bills).Scan(&uncounted)
	if uncounted {
		return ErrUncounted
	}
	return err
}

func (l *Ledger) admit(ctx context.Context, session string, worst llm.Money, unpriced *Unpriced, waiting func()) (Hold, error) {
	run, err := l.statements()
	if err != nil {
		return 0, err
	}
	for {
		var hold Hold
		// Not cancellable, so that a committed hold always reaches its owner.
		err := store.Transact(context.WithoutCancel(ctx), l.db, func(tx *sql.Tx) (err error) {
			if hold, err = run.tryAdmit(tx, session, worst, time.Now()); hold != 0 && unpriced != nil {
				return unpriced.check(tx) // a refusal undoes the hold
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		if hold != 0 {
			return hold, nil
		}
		waiting()
		select {
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-time.After(recheck):
		}
	}
}

// standingQuery takes the day's cover, the month's, and the session twice.
const standingQuery = `SELECT iif(day_cap > 0, (SELECT coalesce(sum(cost), 0) FROM ` + spendIn + `), 0),
		iif(month_cap > 0, (SELECT coalesce(sum(cost), 0) FROM ` + spendIn + `), 0),
		day_cap, month_cap, budget, cost, dearest_request,
		(SELECT coalesce(sum(amount), 0) FROM holds WHERE session = ?), (SELECT coalesce(sum(amount), 0) FROM holds)
	FROM sessions, settings WHERE sessions.id = ?`

func (run *statements) tryAdmit(tx *sql.Tx, session string, worst llm.Money, now time.Time) (Hold, error) {
	own, day, month := CapReached{Cap: "session"}, CapReached{Cap: "daily"}, CapReached{Cap: "monthly"}
	ahead := Period{Day(now).Until, now.Add(clockSlack)}
	var dearest, heldHere, heldAnywhere llm.Money
	err := tx.Stmt(run.standing).QueryRow(slices.Concat(Period{Day(now).Since, ahead.Until}.cover(), Period{Month(now).Since, ahead.Until}.cover(), []any{session, session})...).
		Scan(&day.Spent, &month.Spent, &day.Limit, &month.Limit, &own.Limit, &own.Spent, &dearest, &heldHere, &heldAnywhere)
	if err != nil {
		return 0, err
	}
	room := true
	for _, c := range []struct {
		CapReached
		held llm.Money
	}{{own, heldHere}, {day, heldAnywhere}, {month, heldAnywhere}} {
		if c.Limit > 0 && c.Spent >= c.Limit {
			if c.Cap != own.Cap {
				err = tx.QueryRow(`SELECT coalesce(sum(cost), 0) FROM `+spendIn, ahead.cover()...).Scan(&c.Ahead)
			}
			return 0, cmp.Or(err, error(&c.CapReached))
		}
		room = room && (c.Limit == 0 || c.Spent+c.held < c.Limit)
	}
	if !room {
		return 0, nil
	}
	if dearest == 0 {
		dearest = firstGuess
	}
	inserted, err := tx.Stmt(run.hold).Exec(session, min(max(worst, 2*dearest), unbounded))
	if err != nil {
		return 0, err
	}
	id, err := inserted.LastInsertId()
	return Hold(id), err
}

// Release drops the holds of a session whose proxy is gone.
func (l *Ledger) Release(ctx context.Context, session string) error {
	_, err := l.db.ExecContext(ctx, `DELETE FROM holds WHERE session = ?`, session)
	return err
}
