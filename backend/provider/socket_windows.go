package provider

// wakeAt does nothing, since Windows has no such setting.
func (wholeWriteConn) wakeAt(int) {}
