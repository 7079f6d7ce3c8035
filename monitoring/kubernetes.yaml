# A Prometheus configuration that scrapes each pod of k8s/. Prometheus needs the right to list and
# watch pods in that namespace, the certificate's authority, and the secret's metrics-token.
# Debian's build of Prometheus has no Kubernetes discovery, and refuses this file.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: pagewarden
    scrape_interval: 15s
    scheme: https
    tls_config:
      ca_file: /etc/prometheus/pagewarden/ca.crt
      # Pods are scraped by address, and the certificate has only names.
      server_name: pagewarden.pagewarden.svc
    authorization:
      credentials_file: /etc/prometheus/pagewarden/metrics-token
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [pagewarden]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: pagewarden;http
        action: keep
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
