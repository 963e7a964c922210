package repair

// Namespace is policy.Namespace.
const Namespace = "reprise-policy"
