// Package input reads the files, folders and streams that a command is given,
// and writes changed files back.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const (
	maxFileSize = 32 << 20
	// maxRunSize is for all the files that could matter to a run.
	maxRunSize = 256 << 20
	// maxReaders bounds the files that are open, and half read, at once.
	maxReaders = 8
)

var (
	errTooLarge    = errors.New("is larger than 32 MiB, the limit for a file; split it")
	errNotRegular  = errors.New("is not a regular file")
	errRunTooLarge = errors.New("the manifests come to more than 256 MiB, the limit for one run; " +
		"run on fewer folders at a time")
)

// Read reads one file, or standard input.
func Read(path string, stdin io.Reader) ([]byte, error) {
	if path == Stdin {
		return readAll("standard input", stdin, 0)
	}
	return readFile(path, 0)
}

func readFile(path string, flags int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|flags, 0)
	if err != nil {
		return nil, explain(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, explain(path, err)
	}
	return readAll(path, file, info.Size())
}

// readRegular is Read for a file of a folder. The data is in the buffer if it fits there.
func readRegular(path string, buffer []byte) ([]byte, error) {
	if data, whole := readSmall(path, buffer); whole {
		return data, nil
	}
	return readFile(path, syscall.O_NONBLOCK)
}

// readSmall does without an os.File, which nearly doubles the cost of a file that is looked at and dropped.
func readSmall(path string, buffer []byte) ([]byte, bool) {
	// Non-blocking, in case the file has become a pipe since the folder was listed.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = syscall.Close(fd) }() // nothing was written
	for size := 0; size < len(buffer); {
		n, err := syscall.Read(fd, buffer[size:])
		if n <= 0 {
			return buffer[:size], err == nil
		}
		size += n
	}
	return nil, false
}

func readAll(name string, from io.Reader, size int64) ([]byte, error) {
	if size > maxFileSize {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(from, maxFileSize+1)); err != nil {
		return nil, explain(name, err)
	}
	if data.Len() > maxFileSize {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	return data.Bytes(), nil
}

// explain gives a file system's error the path that the user typed, and a remedy.
func explain(path string, err error) error {
	var cause *fs.PathError
	if errors.As(err, &cause) {
		err = cause.Err
	}
	remedy := "check the path"
	switch {
	case errors.Is(err, fs.ErrPermission):
		remedy = "check its permissions, and its folder's"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		remedy = "the disk is full, so free some space"
	case errors.Is(err, syscall.EROFS), errors.Is(err, syscall.EBUSY):
		remedy = "mount its folder for writing, not the file alone"
	case errors.Is(err, errNotRegular):
		remedy = "leave out -w"
	}
	return fmt.Errorf("%s: %w; %s", path, err, remedy)
}
