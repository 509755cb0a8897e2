package checkpoint

import (
	"errors"
	"os"
	"sync"
)

// spool is a temporary file that is made on first use.
type spool struct {
	mutex   sync.Mutex
	file    *os.File
	removed bool
}

func (s *spool) open() (_ *os.File, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "bufcast-*"); err == nil {
			// Where an open file can lose its name, not even a kill leaves it behind.
			s.removed = os.Remove(s.file.Name()) == nil
		}
	}
	return s.file, err
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if !s.removed {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
