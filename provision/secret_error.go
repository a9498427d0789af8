package provision

// SecretError says why a vault did not supply a secret. It quotes neither the secret nor a name that may be a pasted secret.
type SecretError struct {
	// Fix is empty if the Reason says what to do.
	Reason, Fix string
	// Cause is the failed request, if there was one.
	Cause error
}

func (e *SecretError) Error() string { return Printable(e.Reason) }

func (e *SecretError) Unwrap() error { return e.Cause }
