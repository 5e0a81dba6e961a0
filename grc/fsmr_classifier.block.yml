id: fsmr_classifier
label: Classifier
category: '[FSMR]'
flags: [python]

parameters:
- id: smoothing
  label: Smoothing
  dtype: int
  default: '16'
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
- domain: stream
  dtype: complex
- domain: message
  id: events
  optional: true

asserts:
- ${ 1 <= smoothing <= 4096 }
- ${ samp_rate >= 0 }

templates:
  imports: from gnuradio import fsmr
  make: |-
    fsmr.classifier(smoothing=${smoothing}, samp_rate=${samp_rate}, center_freq=${center_freq},
        library=${library}, head=${head}, backbone=${backbone}, runtime='${runtime}')
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Names the signal that the receiver is tuned to: the strongest one at each moment. It need not be centred or filtered. To name every signal in a band, use the Monitor.

  Input:
    in: complex samples. The tags rx_rate, rx_freq and rx_time override the parameters.

  Output:
    out: the same samples and tags, up to 0.25 s later. The tags modulation, modulation_confidence and modulation_detail stand wherever the label changes. Connect a Null Sink if you need only the events.
    events: a dictionary for each run of one label, noise included: when it begins, each second while it lasts, and with final set when it ends.

  Parameters:
    Smoothing: in windows of 1024 samples, after zooming. More is steadier, and slower to follow a change. With 1, each window of the input is named alone, without zoom.
    Sample Rate, Center Frequency: in hertz; 0 is unknown. Without the rate, 262144 samples are held back.
    Library: a file of taught signals, or empty for built-in labels alone. Changes to it apply within a second.
    Head: how taught labels are chosen.
    Backbone: a file in place of the shipped one. It can run code, so use only one that you trust.
    Runtime: what runs the backbone.

file_format: 1
