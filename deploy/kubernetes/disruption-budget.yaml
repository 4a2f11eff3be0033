apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: linecheck
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: linecheck}
