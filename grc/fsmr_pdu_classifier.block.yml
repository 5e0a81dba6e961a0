id: fsmr_pdu_classifier
label: PDU Classifier
category: '[FSMR]'
flags: [python]

parameters:
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: '0'
- id: center_freq
  label: Center Frequency
  dtype: real
  default: '0'
- id: library
  label: Library
  dtype: file_open
  default: ''
  hide: ${ 'none' if library else 'part' }
- id: head
  label: Head
  category: Model
  dtype: string
  default: knn
  options: [knn, prototype, svm, tree, forest, relation]
  hide: part
- id: backbone
  label: Backbone
  category: Model
  dtype: file_open
  default: ''
  hide: part
- id: runtime
  label: Runtime
  category: Model
  dtype: enum
  default: auto
  options: [auto, onnx, torch, cuda]
  hide: part

inputs:
- domain: message
  id: pdus

outputs:
- domain: message
  id: pdus
  optional: true

asserts:
- ${ samp_rate >= 0 }

templates:
  imports: from gnuradio import fsmr
  make: |-
    fsmr.pdu_classifier(samp_rate=${samp_rate}, center_freq=${center_freq},
        library=${library}, head=${head}, backbone=${backbone}, runtime='${runtime}')
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Names bursts that have already been cut out of a stream. A burst may have any length, and noise around it.

  Input:
    pdus: PDUs of complex samples. The keys rx_rate, rx_freq and rx_time override the parameters. Any other message is logged and dropped.

  Output:
    pdus: the same PDUs, with label, confidence and the other keys of an event added to their metadata.

  Parameters:
    Sample Rate, Center Frequency: of the bursts, in hertz; 0 is unknown.
    Library: a file of taught signals, or empty for built-in labels alone. Changes to it apply within a second.
    Head: how taught labels are chosen.
    Backbone: a file in place of the shipped one. It can run code, so use only one that you trust.
    Runtime: what runs the backbone.

file_format: 1
