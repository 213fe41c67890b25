//go:build unix

package core

import "testing"

func TestFirstRequestKeepsTheRoutesOfTheLaunchUntilSomethingIsEdited(t *testing.T) {
	a := startTestApp(t)
	a.connect()
	session := a.serve()
	current := func() *route {
		to, err := a.ownProxy(session.Session).router.resolve(a.ctx, a.req.Routing.Main)
		a.must(err)
		return to
	}
	launched := current()
	if a.ask(session, "One"); current() != launched {
		t.Error("the route was resolved again")
	}
	a.must(a.SetModelOverride(a.ctx, a.req.Routing.Main, ModelOverride{ContextWindow: 77_000}))
	if a.ask(session, "Two"); current().profile.ContextWindow != 77_000 {
		t.Error("the edit was missed")
	}
}
