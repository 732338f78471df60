<?xml version="1.0" encoding="UTF-8"?>
<widget xmlns="http://www.w3.org/ns/widgets" xmlns:tizen="http://tizen.org/ns/widgets"
        id="http://example.com/loopscope" version="1.0.0" viewmodes="maximized">
  <tizen:application id="LoopScope1.Example" package="LoopScope1" required_version="2.3"/>
  <name>Loopscope example</name>
  <icon src="icon.png"/>
  <content src="index.html"/>
  <tizen:profile name="tv-samsung"/>
  <feature name="http://tizen.org/feature/screen.size.normal.1080.1920"/>
  <!-- For the model, the chipset and the firmware. -->
  <tizen:privilege name="http://developer.samsung.com/privilege/productinfo"/>
  <!-- No summary leaves the set without both of these. -->
  <tizen:privilege name="http://tizen.org/privilege/internet"/>
  <access origin="%LOOPSCOPE_ORIGIN%" subdomains="false"/>
</widget>
