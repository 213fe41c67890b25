package main

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"patchbay/backend/core"
)

const (
	// noticesEvent tells the page to read Notices again.
	noticesEvent    = "notices"
	noticesInterval = 500 * time.Millisecond
	// noticeFailure is the kind of notice for something asked of the tray that went wrong.
	noticeFailure = "failure"
	// failureID is no stored notice's, so a failure replaces only the one before it.
	failureID = -1
)

var noticeTitles = map[string]string{
	core.NoticeCapNear:     "Nearly at a spending cap",
	core.NoticeCapReached:  "Spending cap reached",
	core.NoticeRepeating:   "A session may be stuck",
	core.NoticeChatWaiting: "A chat needs you",
}

// noticeBoard holds what the window shows until it is dismissed.
type noticeBoard struct {
	sync.Mutex
	shown []core.Notice
}

// Notices returns the notices that have not been dismissed, newest first.
func (a *App) Notices() []core.Notice {
	a.notices.Lock()
	defer a.notices.Unlock()
	return slices.Clone(a.notices.shown)
}

// DismissNotice takes a notice out of the window.
func (a *App) DismissNotice(id int64) {
	a.dropNotices(func(n core.Notice) bool { return n.ID == id })
}

func (a *App) dropNotices(outdated func(core.Notice) bool, add ...core.Notice) {
	a.notices.Lock()
	a.notices.shown = append(add, slices.DeleteFunc(a.notices.shown, outdated)...)
	a.notices.Unlock()
	runtime.EventsEmit(a.window, noticesEvent)
}

func isAboutCap(n core.Notice) bool {
	return n.Kind == core.NoticeCapNear || n.Kind == core.NoticeCapReached
}

// post replaces what the notice makes old news: a session has one about its cap, and one about loops.
func (a *App) post(news core.Notice) {
	a.dropNotices(func(n core.Notice) bool {
		return n.ID == news.ID || news.Session != "" && n.Session == news.Session && isAboutCap(n) == isAboutCap(news)
	}, news)
}

func (a *App) showFailure(message string) {
	a.post(core.Notice{ID: failureID, Kind: noticeFailure, Message: message, At: time.Now().UnixMilli()})
	a.show()
}

func (a *App) announceNotices() {
	for range a.core.Changes(a.ctx) {
		notices, err := a.core.TakeNotices(a.ctx)
		if err != nil && a.ctx.Err() == nil {
			slog.Error("Could not read notices", "error", err)
		}
		for _, n := range notices {
			if n.Kind != core.NoticeChatWaiting {
				a.post(n)
			} else if !a.mayBeOutOfSight() {
				continue // the window shows it already
			}
			a.notifyDesktop(noticeTitles[n.Kind], n.Message)
		}
		time.Sleep(noticesInterval)
	}
}

// notifyDesktop only logs a failure: the window shows the same notice. A click brings the window up.
func (a *App) notifyDesktop(title, body string) {
	if err := a.sendNotification(title, body); err != nil {
		slog.Warn("Could not show a desktop notification", "error", err)
	}
}
