package apply

import "sync"

const fingerprintsPerGeneration = 200_000

// fingerprintSet is a set of two generations, which evicts what has not been looked up for a whole generation.
// It has an entry for each object, and an LRU cache would take several times the memory.
type fingerprintSet struct {
	mutex             sync.Mutex
	current, previous map[uint64]struct{}
}

func (s *fingerprintSet) add(fingerprint uint64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil || len(s.current) > fingerprintsPerGeneration {
		s.current, s.previous = map[uint64]struct{}{}, s.current
	}
	s.current[fingerprint] = struct{}{}
}

func (s *fingerprintSet) has(fingerprint uint64) bool {
	s.mutex.Lock()
	_, inCurrent := s.current[fingerprint]
	_, inPrevious := s.previous[fingerprint]
	s.mutex.Unlock()
	if inPrevious && !inCurrent {
		s.add(fingerprint)
	}
	return inCurrent || inPrevious
}
