package ocm

// another is the mark of a text that may be any.
const another Mark = "[another]"

// orPerhaps is the mark of what the service has once it may, or may not, have been sent a text. An update
// journals that before it writes. Or after a stop, a spec that goes back to the old text would seem to be in place.
func (m Mark) orPerhaps(sent Mark) Mark {
	if m == sent {
		return m
	}
	return another
}
