package state

import (
	"fmt"
	"time"
)

// Adopt saves a run's secrets, and then either all of the records or none, because with a partial journal the remaining
// resources would be created twice. It refuses a run that is being written, or whose Seq is no longer seq.
func (h Home) Adopt(name string, seq int, secrets map[string]Secret, records []Record) error {
	return h.withClaim(name, func(c claim) error {
		run, text, err := replayClaimed(c)
		if err != nil {
			return err
		} else if run.Seq != seq {
			return fmt.Errorf("%s: %w", name, ErrBusy)
		}
		if text, err = withRecords(text, records); err != nil {
			return err
		}
		if err := h.SaveSecrets(name, secrets); err != nil {
			return err
		}
		return c.replaceJournal(text)
	})
}

// withRecords adds the records to a journal's complete lines.
func withRecords(text []byte, records []Record) ([]byte, error) {
	lines := countLines(text)
	for i, record := range records {
		record.Time = time.Now().UTC()
		line, err := encode(lines+1+i, record)
		if err != nil {
			return nil, err
		}
		text = append(text, line...)
	}
	return text, nil
}
