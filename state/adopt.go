package state

import (
	"time"
)

// Adopt saves a run's secrets, and then either all of the records or none, because with a partial journal the remaining
// resources would be created twice. It refuses a run that is being written, or whose Seq is no longer seq.
func (h directory) Adopt(name string, seq int, secrets map[string]Secret, records []Record) error {
	lock, text, err := h.lockUnchanged(name, seq)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // Nothing was written to it.
	lines := countLines(text)
	for i, record := range records {
		record.Time = time.Now().UTC()
		line, err := encode(lines+1+i, record)
		if err != nil {
			return err
		}
		text = append(text, line...)
	}
	for file, secret := range secrets {
		if _, err := h.SaveSecret(name, file, secret); err != nil {
			return err
		}
	}
	if err = h.replaceJournal(name, h.replaceSteps(name, text)); err == nil {
		err = h.syncFolders(h.journalPath(name))
	}
	if err != nil {
		return unwritable(err)
	}
	return nil
}
