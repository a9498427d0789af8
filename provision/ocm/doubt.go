package ocm

// another is the mark of a text that may be any.
const another Mark = "[another]"

// unconfirmed is the mark of what a service has, for a run that has no record of what it was sent.
// A text that is at hand is sent again, since it may be newer than the service's.
func (m Mark) unconfirmed() Mark {
	if m == "" || m == Unseen {
		return m
	}
	return another
}

// orPerhaps is the mark of what the service has once it may, or may not, have been sent a text. An update
// journals that before it writes. Or after a stop, a spec that goes back to the old text would seem to be in place.
func (m Mark) orPerhaps(sent Mark) Mark {
	if m == sent {
		return m
	}
	return another
}
