//go:build unix

package provider

import "syscall"

// wakeAt sets how many bytes must have arrived for the connection to count as readable.
func (c wholeWriteConn) wakeAt(bytes int) {
	if raw, err := c.Conn.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // a closed connection fails at its next read
			_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, bytes)
		})
	}
}
