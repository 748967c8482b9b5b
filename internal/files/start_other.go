//go:build !unix

package files

// ReadStart fills buffer from the start of a regular file.
func ReadStart(path string, buffer []byte) (int, error) { return readStartCarefully(path, buffer) }
