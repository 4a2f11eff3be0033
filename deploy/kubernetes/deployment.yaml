apiVersion: apps/v1
kind: Deployment
metadata:
  name: linecheck
spec:
  selector:
    matchLabels: {app: linecheck}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: linecheck}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      # Longer than the pause before stopping plus LINECHECK_DEADLINE_SECONDS.
      terminationGracePeriodSeconds: 135
      automountServiceAccountToken: false
      # Otherwise the Service sets LINECHECK_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: linecheck}
      containers:
        - name: linecheck
          image: linecheck:0.3.0
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            - secretRef: {name: linecheck, optional: true}
          resources:
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Lets the Service stop sending requests before the port closes.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
