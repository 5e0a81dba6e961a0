id: fsmr_monitor
label: Monitor
category: '[FSMR]'
flags: [python]

parameters:
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: center_freq
  label: Center Frequency
  dtype: real
  default: '0'
- id: library
  label: Library
  dtype: file_open
  default: ''
  hide: ${ 'none' if library else 'part' }
- id: ignore
  label: Ignore
  dtype: raw
  default: '[]'
  hide: ${ 'none' if ignore else 'part' }
- id: shed
  label: When Behind
  dtype: enum
  default: 'False'
  options: ['False', 'True']
  option_labels: [Hold up the source, Skip analysis]
  hide: part
- id: threads
  label: Threads
  dtype: int
  default: '1'
  hide: part
- id: clip_samples
  label: PDU Length
  dtype: int
  default: '262144'
  hide: part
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
- domain: stream
  dtype: complex

outputs:
- domain: message
  id: events
  optional: true
- domain: message
  id: pdus
  optional: true
- domain: message
  id: status
  optional: true

asserts:
- ${ samp_rate >= 0 }
- ${ 1 <= threads <= 64 }
- ${ 1 <= clip_samples <= 2**26 }
- ${ isinstance(ignore, (list, tuple)) }

templates:
  imports: from gnuradio import fsmr
  make: |-
    fsmr.monitor(samp_rate=${samp_rate}, center_freq=${center_freq}, library=${library}, head=${head},
        backbone=${backbone}, runtime='${runtime}', ignore=${ignore}, clip_samples=${clip_samples}, shed=${shed},
        threads=${threads})
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Finds and names every signal in a band. It needs no threshold. One transmission is one event, and a silence of 0.1 s or a retune ends it.

  Input:
    in: complex samples. The tags rx_rate, rx_freq and rx_time override the parameters.

  Output:
    events: a dictionary for each transmission: within half a second of its start, each second while it lasts, and with final set when it ends.
    pdus: each signal's samples at 0 Hz, filtered and decimated, with the event's keys and their own rx_rate and rx_freq. They are extracted only if this port is connected.
    status: a dictionary each minute, with the time analysed and skipped, the noise floor and the share of clipping.

  Parameters:
    Sample Rate, Center Frequency: in hertz; 0 is unknown.
    Library: a file of taught signals, or empty for built-in labels alone. Changes to it apply within a second.
    Ignore: spurs and ranges in hertz, such as [433.9e6, (434e6, 435e6)]. They are offsets while the centre is unknown.
    When Behind: with a radio, choose Skip analysis: naming goes first and detection last, and the status counts both. A Recording Source is always analysed in full.
    Threads: use 2 for a fast radio. The events are the same, and come up to 0.1 s later.
    PDU Length: the most samples of one signal, after decimation.
    Head: how taught labels are chosen.
    Backbone: a file in place of the shipped one. It can run code, so use only one that you trust.
    Runtime: what runs the backbone.

file_format: 1
