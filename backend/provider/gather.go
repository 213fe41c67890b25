package provider

import (
	"net"
	"time"
)

const (
	gatherAfter = 32 // reads without an event
	// gatherTime is the most by which the end of such a call is noticed late.
	gatherTime  = 3 * time.Millisecond
	smallRead   = 12 << 10 // after a larger one, more is probably waiting
	gatherBytes = 512 << 10
)

// A gatherer spares the process a wake-up for each fragment of a long tool
// call. The call is held until it is whole, so nobody waits for them.
type gatherer struct {
	conn       net.Conn
	quietReads int
}

func (g *gatherer) beforeRead(lastRead int) {
	if g.quietReads++; g.quietReads <= gatherAfter || lastRead >= smallRead {
		return
	}
	// Sleeping is not enough, as Go's poller still wakes for every packet. A TLS
	// connection is left alone, since other replies may share it.
	if socket, ok := g.conn.(wholeWriteConn); ok {
		socket.wakeAt(gatherBytes)
		defer socket.wakeAt(1)
	}
	time.Sleep(gatherTime)
}
